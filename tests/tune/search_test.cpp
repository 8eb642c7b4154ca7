// The search, on made-up machines whose times are known.
#include "tune/search.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>
#include <set>

#include "support/integer.hpp"

namespace gridloom::tuning {
namespace {

using Outcome = Candidate::Outcome;
using Cost = std::function<double(const Candidate&)>;

constexpr Traits everything{.usual_chunk_bytes = 256 * kib};

Space space_for(int ranks, const TuneOptions& options = {}, const Extents& extents = {64, 64, 64}) {
  return make_space(extents, {}, options, {ranks}, true);
}

Measure machine(const Cost& cost, const Traits& traits = everything) {
  return [=](const Candidate& candidate, double limit) {
    const double seconds = cost(candidate);
    return Measurement{traits, {seconds}, seconds > limit};
  };
}

std::vector<Candidate> run(const Space& space, const Measure& measure, bool exhaustive = false) {
  return search(space, {.exhaustive = exhaustive}, measure, [](const Candidate&) {});
}

std::set<std::string> names(const auto& values) {
  std::set<std::string> all;
  for (const auto& value : values) EXPECT_TRUE(all.insert(name_of(value)).second);
  return all;
}

double flat(const Candidate& /*candidate*/) { return 1; }

TEST(Spaces, HoldTheGridsWithFewestEmptyRanks) {
  using Names = std::set<std::string>;
  EXPECT_EQ(names(space_for(12).grids), (Names{"1x12", "2x6", "3x4", "4x3", "6x2", "12x1"}));
  EXPECT_EQ(names(space_for(12, {}, {4, 6, 6}).grids), (Names{"2x6", "3x4", "4x3"}));
  EXPECT_EQ(names(space_for(4, {}, {8, 8, 1}).grids), (Names{"4x1"}));
  EXPECT_EQ(names(space_for(7, {}, {9, 9}).grids), (Names{"7"}));
  EXPECT_EQ(space_for(12, {}, {16, 16, 16, 16}).grids.size(), 18U);
  EXPECT_EQ(space_for(1 << 20, {}, {1 << 12, 1 << 12, 1 << 12}).grids.size(), 5U);
}

TEST(Search, SweepsEveryCombinationOnce) {
  EXPECT_EQ(names(run(space_for(12), machine(flat), true)).size(), 6U * 4 * 5);
}

TEST(Search, SkipsSettingsThatCannotMatter) {
  const auto count = [](const Traits& traits) {
    return run(space_for(6), machine(flat, traits), true).size() / 4;  // For each grid.
  };
  EXPECT_EQ(count({.uses_network = false, .uses_sync = false, .usual_chunk_bytes = mib}), 1U);
  EXPECT_EQ(count({.uses_network = false, .usual_chunk_bytes = mib}), 2U);
  EXPECT_EQ(count({.uses_sync = false, .usual_chunk_bytes = mib}), 2U * 5);
  EXPECT_EQ(count({.uses_sync = false, .usual_chunk_bytes = mib, .most_bytes = 64 * kib}), 2U);
  EXPECT_EQ(count({.uses_sync = false, .usual_chunk_bytes = mib, .most_bytes = mib}), 2U * 3);
}

// Each setting has an effect of up to 50%, each transport its own best chunk size, and pairs of
// settings interact by up to 10%.
TEST(Search, EndsWithinFivePercentOfTheBestInAQuarterOfTheSweep) {
  Space space = space_for(12);
  space.strategies = {FftStrategy::fused, FftStrategy::staged};
  int misses = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    std::map<std::string, double> draws;
    const auto draw = [&](const std::string& name) {
      return draws.emplace(name, static_cast<double>(random() % 1000) / 1000).first->second;
    };
    const Cost cost = [&](const Candidate& one) {
      const std::string grid = name_of(one.ranks);
      const std::string protocol = name_of(one.protocol);
      const std::string strategy = name_of(one.fft_strategy);
      const double chunk = one.chunk_bytes > 0 ? std::log2(one.chunk_bytes) : 18;
      const double best_chunk = 15 + 6 * draw(protocol.substr(0, 3));
      return (1 + draw(grid) / 2) * (1 + draw(protocol) / 2) * (1 + draw(strategy) / 2) *
             (1 + std::abs(chunk - best_chunk) / 20) * (1 + draw(grid + protocol) / 10) *
             (1 + draw(grid + strategy) / 10);
    };
    const std::vector<Candidate> sweep = run(space, machine(cost), true);
    const std::vector<Candidate> found = run(space, machine(cost));
    misses += found[0].seconds > 1.05 * sweep[0].seconds ? 1 : 0;
    EXPECT_LE(found.size(), sweep.size() / 4) << "seed " << seed;
  }
  EXPECT_EQ(misses, 0);
}

TEST(Search, OneLuckyMeasurementDoesNotWin) {
  bool is_lucky = true;
  const Cost cost = [&](const Candidate& one) {
    if (one.ranks[0] != 2) return 1.0;
    return std::exchange(is_lucky, false) ? 0.9 : 1.2;
  };
  const Traits only_grids{false, false, false};
  EXPECT_EQ(run(space_for(6), machine(cost, only_grids))[0].seconds, 1);
}

TEST(Search, RanksTimedThenDroppedThenFailed) {
  const Measure measure = [](const Candidate& one, double limit) -> Measurement {
    if (one.ranks[0] == 1) return {.error = Error(ErrorKind::out_of_memory, "too large")};
    const double seconds = one.ranks[0] == 6 ? 9 : 1 + one.ranks[0] / 100.0;
    return {{false, false, false}, {seconds}, seconds > limit};
  };
  const std::vector<Candidate> all =
      run(space_for(6, {.grids = {{1, 6}, {3, 2}, {6, 1}, {2, 3}}}), measure);
  EXPECT_EQ(name_of(all.at(0).ranks), "2x3");
  EXPECT_EQ(all.at(1).outcome, Outcome::timed);
  EXPECT_EQ(all.at(2).outcome, Outcome::dropped);
  EXPECT_EQ(all.at(3).outcome, Outcome::failed);
  EXPECT_EQ(all.at(3).failure, "too large");
}

TEST(Search, TriesAnAbsentTransportOnce) {
  int tries = 0;
  const Measure measure = [&](const Candidate& one, double limit) -> Measurement {
    if (one.protocol.transport != Transport::mpi) return machine(flat)(one, limit);
    ++tries;
    return {.error = Error(ErrorKind::unsupported, "absent"), .has_transport = false};
  };
  EXPECT_EQ(run(space_for(6), measure, true)[0].protocol.transport, Transport::ucx);
  EXPECT_EQ(tries, 1);
}

}  // namespace
}  // namespace gridloom::tuning
