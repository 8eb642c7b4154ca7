#include "tune/ranking.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/seconds.hpp"
#include "support/settings.hpp"
#include "tune/records.hpp"
#include "tune/space.hpp"

namespace gridloom::cli {
namespace {

using tuning::name_of;

/// The sweep's time for the search's choice, over the best.
std::optional<double> search_ratio(const Findings& findings) {
  const std::vector<Candidate>& all = findings.tuning.candidates;
  for (const Candidate& one : all) {
    const bool is_choice = name_of(one) == name_of(findings.search->candidates[0]);
    if (is_choice && one.outcome == Candidate::Outcome::timed) return one.seconds / all[0].seconds;
  }
  return std::nullopt;
}

std::string row(const Candidate& one, double best) {
  const std::string settings = fmt::format(
      "  {:<10}{:<11}{:<9}{:<10}{:<8}", name_of(one.ranks), to_string(one.protocol.transport),
      to_string(one.protocol.sync), one.chunk_bytes > 0 ? std::to_string(one.chunk_bytes) : "auto",
      one.fft_strategy != FftStrategy::automatic ? name_of(one.fft_strategy) : "-");
  if (one.outcome == Candidate::Outcome::failed) return settings + fate_of(one) + "\n";
  const bool is_timed = one.outcome == Candidate::Outcome::timed;
  return fmt::format("{}{:>10}{:>9}{:>9.2f}\n", settings, seconds_as_text(one.seconds),
                     is_timed ? fmt::format("{:.1f}%", 100 * one.spread / one.seconds) : "dropped",
                     one.seconds / best);
}

}  // namespace

std::string fate_of(const Candidate& candidate) {
  if (candidate.outcome == Candidate::Outcome::failed) return "failed: " + candidate.failure;
  const bool is_dropped = candidate.outcome == Candidate::Outcome::dropped;
  return seconds_as_text(candidate.seconds) + (is_dropped ? ", dropped" : "");
}

std::string as_table(const Findings& findings) {
  const std::vector<Candidate>& all = findings.tuning.candidates;
  const Machine& machine = findings.machine;
  std::string text =
      fmt::format("gridloom {}: {} cells in {} memory, on {} rank{} of {}{}\n", version(),
                  fmt::join(findings.extents, "x"), to_string(findings.memory), machine.ranks,
                  machine.ranks == 1 ? "" : "s", machine.gpu ? machine.gpu->name : machine.cpu,
                  findings.tuning.from_file ? "; from the tuning file" : "");
  for (const std::string& caveat : machine.caveats) text += "Note: " + caveat + "\n";
  text += "\n  grid      transport  sync     chunk     FFT           time   spread   / best\n";
  for (const Candidate& one : all) text += row(one, all[0].seconds);

  text += fmt::format(
      "\nChoice: {}\n  GRIDLOOM_TRANSPORT={} GRIDLOOM_SYNC={} GRIDLOOM_CHUNK_BYTES={}\n",
      name_of(all[0]), to_string(all[0].protocol.transport), to_string(all[0].protocol.sync),
      all[0].chunk_bytes);
  if (!findings.search) return text;
  const std::optional<double> ratio = search_ratio(findings);
  return text + fmt::format("The search tried {} candidates and chose {}, which {}\n",
                            findings.search->candidates.size(),
                            name_of(findings.search->candidates[0]),
                            ratio ? fmt::format("takes {:.3f} times the best", *ratio)
                                  : "the sweep did not time");
}

std::string as_json(const Findings& findings) {
  const Extents& extents = findings.extents;
  nlohmann::json json{{"size", std::vector(extents.begin(), extents.end())},
                      {"memory", to_string(findings.memory)},
                      {"ranks", findings.machine.ranks},
                      {"caveats", findings.machine.caveats},
                      {"from_file", findings.tuning.from_file},
                      {"candidates", tuning::json_of(findings.tuning.candidates)}};
  if (findings.search) {
    const std::optional<double> ratio = search_ratio(findings);
    json["search"] = {{"candidates", tuning::json_of(findings.search->candidates)},
                      {"ratio_to_best", ratio ? nlohmann::json(*ratio) : nlohmann::json()}};
  }
  return json.dump(2) + "\n";
}

}  // namespace gridloom::cli
