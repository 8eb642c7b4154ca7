#include "probes.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <sstream>

#include <gridloom/parse.hpp>

#include "support/search.hpp"
#include "support/settings.hpp"
#include "tune/records.hpp"

namespace gridloom::testing {
namespace {

/// What the environment would hold of `bytes`.
std::string as_variable(std::string_view bytes) {
  return std::string(bytes.substr(0, bytes.find('\0')));
}

bool probe_setting(const Setting& setting, const std::string& value) {
  setenv(setting.variable, value.c_str(), 1);
  ContextOptions options;
  try {
    options = resolve({});
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::invalid_argument &&
                std::string_view(error.what()).starts_with(setting.variable),
            "a refusal names the variable");
  }
  unsetenv(setting.variable);
  if (!options.timeout) return false;
  require(*options.timeout >= 0 && *options.timeout <= 1e9 && *options.threads >= 1 &&
              *options.chunk_bytes >= 0 && *options.ranks_per_node >= 0,
          "numbers are in range");
  require(setting.write(resolve(options)) == setting.write(options), "what is read can be given");
  return true;
}

}  // namespace

bool probe_settings(std::string_view bytes) {
  for (const Setting& setting : settings()) unsetenv(setting.variable);
  bool accepted = false;
  for (const Setting& setting : settings()) accepted |= probe_setting(setting, as_variable(bytes));
  return accepted;
}

bool probe_factors(std::string_view bytes) {
  AxisList<int> factors;
  try {
    factors = detail::parse_shape("shape", bytes);
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with("shape"), "a refusal names the option");
    return false;
  }
  require(bytes.size() <= detail::longest_text, "long texts are refused");
  require(!factors.empty() && std::ranges::min(factors) > 0, "the numbers are positive");
  const std::string plain = fmt::format("{}", fmt::join(factors, "x"));
  require(detail::parse_shape("shape", plain) == factors, "what is read can be given");
  if (bytes.find_first_not_of("123456789x") == std::string_view::npos) {
    require(plain == bytes, "the numbers spell a plain text");
  }
  return true;
}

bool probe_folders(std::string_view bytes) {
  const std::string list = as_variable(bytes);
  const std::vector<std::string> patterns = patterns_of(list);
  require(patterns.size() <= most_folders, "long lists are cut short");
  auto pattern = patterns.begin();
  std::istringstream entries(list);
  for (std::string entry; pattern != patterns.end() && std::getline(entries, entry, ':');) {
    if (!entry.starts_with('/')) continue;
    require(fnmatch(pattern->c_str(), entry.c_str(), 0) == 0 &&
                fnmatch(pattern->c_str(), (entry + "s").c_str(), 0) != 0,
            "a folder's name is never taken for a pattern");
    ++pattern;
  }
  require(pattern == patterns.end(), "only absolute folders count");
  return patterns.size() > 1;
}

bool probe_toolkit(std::string_view bytes) {
  std::istringstream file{std::string(bytes)};
  const std::optional<int> major = toolkit_of({"nccl", "", "+cuda", 13, ""}, file);
  if (!major) return false;
  const auto has = [&](const std::string& clue) { return bytes.find(clue) != bytes.npos; };
  require(*major > 0 && *major < 1000, "the version is plausible");
  require(has(fmt::format("{}.", *major)) || has("cudaGetDevice") || has("cudaMemDiscard"),
          "the version is in the file");
  return true;
}

bool probe_tuning(std::string_view bytes) {
  std::vector<tuning::Record> records;
  try {
    records = tuning::read_records(bytes);
  } catch (const Error&) {
    return false;
  }
  if (records.empty()) return true;
  const auto again = tuning::read_records(tuning::with_record(bytes, records.front()));
  require(again.back().key == records.front().key, "what is read can be written");
  return true;
}

}  // namespace gridloom::testing
