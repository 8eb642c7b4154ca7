#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "support/settings.hpp"

namespace gridloom {
namespace {

constexpr std::string_view prefix = "GRIDLOOM_";

/// Read at run time, but not settings of a context.
constexpr std::string_view other_variables[] = {
    "GRIDLOOM_TUNE_FILE", "GRIDLOOM_CUDECOMP_OWN_WORKSPACE", "GRIDLOOM_DECOMP2D_REMAINDERS"};

/// First words after the prefix: of the build's options, of the tests' variables, and of those by
/// which environment modules say where a package is.
constexpr std::string_view foreign_words[] = {
    "BUILD", "CUDA",   "FFT",     "FORTRAN", "HIP",  "NCCL",   "NVSHMEM", "UCX",     "WERROR",
    "HOSTS", "TEST",   "STANDIN", "BIN",     "DIR",  "HOME",   "INC",     "INCLUDE", "LIB",
    "LIBS",  "LIBDIR", "INCDIR",  "INSTALL", "PATH", "PREFIX", "ROOT",    "VERSION"};

bool is_foreign(std::string_view name) {
  name.remove_prefix(prefix.size());
  const std::string word(name.substr(0, name.find('_')));
  return std::ranges::any_of(foreign_words, [&](std::string_view known) {
    return strcasecmp(word.c_str(), std::string(known).c_str()) == 0;
  });
}

/// How many letters must be added, dropped or changed, whatever their case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t changed = diagonal + (strncasecmp(&letter, &b[j - 1], 1) == 0 ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({changed, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void warn_of_unknown_variables() {
  static std::atomic_flag has_run;
  if (has_run.test_and_set()) return;

  std::vector<std::string_view> known(std::begin(other_variables), std::end(other_variables));
  for (const Setting& setting : settings()) known.emplace_back(setting.variable);

  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (strncasecmp(*entry, prefix.data(), prefix.size()) != 0) continue;
    const std::string_view name = std::string_view(*entry).substr(0, std::strcspn(*entry, "="));
    if (std::ranges::find(known, name) != known.end() || is_foreign(name)) continue;
    const auto distance = [&](std::string_view other) { return edit_distance(name, other); };
    const std::string_view nearest = std::ranges::min(known, {}, distance);
    fmt::print(stderr, "gridloom: warning: {} is not a setting, and is ignored; {}\n", name,
               distance(nearest) <= 3 ? fmt::format("did you mean {}?", nearest)
                                      : "`gridloom info` lists the settings");
  }
}

}  // namespace gridloom
