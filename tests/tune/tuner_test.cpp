// The tuner as a program calls it. No test depends on which real candidate is the fastest.
#include <cmath>
#include <set>

#include <gridloom/tune.hpp>

#include "scratch.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"
#include "tune/file.hpp"
#include "tune/space.hpp"

namespace gridloom::testing {
namespace {

using Outcome = Candidate::Outcome;
using tuning::name_of;
using Names = std::set<std::string>;

const Extents array_extents{7, 11, 13};
constexpr Protocol mpi_signal{Transport::mpi, Sync::signal};
constexpr Protocol mpi_barrier{Transport::mpi, Sync::barrier};

/// Sets a variable that these tests are run without.
struct Environment {
  Environment(const char* name, const std::string& value) : name_(name) {
    setenv(name, value.c_str(), 1);
  }
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment() { unsetenv(name_); }

 private:
  const char* name_;
};

TuneOptions brief(int ranks_per_node = 0) {
  return {.context = {.memory = configuration().memory, .ranks_per_node = ranks_per_node},
          .warmups = 0,
          .trials = 1};
}

/// With a single candidate.
TuneOptions all_fixed(const Team& team) {
  TuneOptions options = brief();
  options.pencils.ranks = {team.size(), 1};
  options.protocols = {mpi_signal};
  return options;
}

Tuning tune_transpose(const Team& team, const TuneOptions& options) {
  return tune(team.comm(), array_extents, {TransposeWork{.from = 0, .to = 2}}, options);
}

Names seen(const Tuning& result, auto setting) {
  Names names;
  for (const Candidate& one : result.candidates) names.insert(name_of(one.*setting));
  return names;
}

std::string text_of(const Tuning& result) {
  std::ostringstream text;
  for (const Candidate& one : result.candidates) {
    text << name_of(one) << name_of(one.outcome) << std::hexfloat << one.seconds << one.spread;
  }
  return text.str();
}

bool is_same_everywhere(const Team& team, const Tuning& result) {
  const std::uint64_t mine = std::hash<std::string>()(text_of(result));
  std::uint64_t first = mine;
  MPI_Bcast(&first, 1, MPI_UINT64_T, 0, team.comm());
  return first == mine;
}

/// Transposes and checks every cell, with the tuner's choice as it is.
void use(const Team& team, const Tuning& result) {
  const Context context(team.comm(), result.context);
  const Pencils pencils(context, array_extents, result.pencils);
  EXPECT_EQ(pencils.ranks(), result.candidates[0].ranks);
  EXPECT_EQ(context.options().transport, result.candidates[0].protocol.transport);
  Trial::transpose(context, pencils.along(0), pencils.along(2)).exercise();
}

/// In place of an FFT: does what `act` does, given its strategy.
template <void (*act)(FftStrategy, int rank)>
FftWork pretend_fft(FftStrategy strategy = FftStrategy::automatic) {
  const auto plan = [](const Context& context, const Layout& field, detail::FftTypes,
                       const FftOptions& options) {
    return detail::AnyFft{
        field, 1, [how = options.strategy, rank = context.rank()](auto...) { act(how, rank); }};
  };
  return {.options = {.strategy = strategy}, .planner = plan};
}

void fused_fails_on_rank_1(FftStrategy strategy, int rank) {
  if (strategy == FftStrategy::fused && rank == 1) throw Error(ErrorKind::system, "it broke");
}

int calls = 0;

void rank_1_sleeps(FftStrategy /*strategy*/, int rank) {
  ++calls;
  if (rank == 1) sleep_for(0.003);
}

TEST_ON(6, Tuner, KeepsAFixedGrid) {
  TuneOptions options = brief(2);
  options.pencils = {{2, 3}, RankOrder::column_major};
  options.grids = {{3, 2}};
  const Tuning result = tune_transpose(team, options);
  EXPECT_EQ(seen(result, &Candidate::ranks), Names{"2x3"});
  EXPECT_TRUE(seen(result, &Candidate::protocol).contains("ucx/signal"));
  EXPECT_EQ(result.pencils.rank_order, RankOrder::column_major);
  EXPECT_EQ(result.context.ranks_per_node, 2);
  EXPECT_TRUE(is_same_everywhere(team, result));
  use(team, result);
}

TEST_ON(4, Tuner, TriesEveryTransportOnTheNetworkRoute) {
  TuneOptions options = brief(1);
  options.pencils.ranks = {2, 2};
  const Tuning result = tune_transpose(team, options);
  Names timed;
  for (const Candidate& one : result.candidates) {
    if (one.outcome != Outcome::failed) timed.insert(name_of(one.protocol));
  }
  // With no direct peers, the sync mode matters to NVSHMEM alone.
  EXPECT_TRUE(timed.contains("mpi/signal"));
  EXPECT_FALSE(timed.contains("mpi/barrier") || timed.contains("ucx/barrier"));
  EXPECT_EQ(timed.contains("nvshmem/barrier"), timed.contains("nvshmem/signal"));
  EXPECT_EQ(seen(result, &Candidate::protocol).contains("nvshmem/signal"), on_device());
  use(team, result);
}

TEST_ON(4, Tuner, TimesNoTransportOnOneNode) {
  const Tuning result = tune_transpose(team, brief());
  EXPECT_EQ(seen(result, &Candidate::ranks), (Names{"1x4", "2x2", "4x1"}));
  EXPECT_EQ(seen(result, &Candidate::protocol), (Names{"mpi/signal", "mpi/barrier"}));
  for (const Candidate& one : result.candidates) EXPECT_EQ(one.chunk_bytes, 0);
}

TEST_ON(4, Tuner, KeepsWhatTheEnvironmentFixes) {
  const Environment transport("GRIDLOOM_TRANSPORT", "mpi");
  const Environment sync("GRIDLOOM_SYNC", "barrier");
  const Environment chunk("GRIDLOOM_CHUNK_BYTES", "512");
  TuneOptions options = brief(2);
  options.grids = {{2, 2}, {4, 1}};
  options.protocols = {{Transport::ucx, Sync::signal}};
  const Tuning result = tune_transpose(team, options);
  EXPECT_EQ(seen(result, &Candidate::ranks), (Names{"2x2", "4x1"}));
  EXPECT_EQ(seen(result, &Candidate::protocol), Names{"mpi/barrier"});
  for (const Candidate& one : result.candidates) EXPECT_EQ(one.chunk_bytes, 512);
}

TEST_ON(3, Tuner, RunsAnyMixOfWork) {
  TuneOptions options = brief(2);
  options.pencils.ranks = {1, 3};  // Which leaves a rank empty.
  options.protocols = {mpi_barrier};
  const LayoutOptions padded{{2, 0, 1}, {1, 2, 1}, {team.rank(), 0, 1}};
  const std::vector<Work> work{
      TransposeWork{.from = 1, .to = 2, .to_storage = padded, .element_bytes = 3, .in_place = true},
      TransposeWork{.from = 2, .to = 0, .fields = 3, .own_memory = team.rank() == 1},
      HaloWork{.storage = padded, .options = {.periodic = {true, true, true}, .fields = 2}},
      HaloWork{.axis = 9, .weight = 0}};
  const Tuning result = tune(team.comm(), {7, 11, 2}, work, options);
  EXPECT_EQ(result.candidates.size(), 1U);
  EXPECT_EQ(result.candidates[0].outcome, Outcome::timed);
  EXPECT_EQ(result.fft_strategy, FftStrategy::automatic);
}

TEST_ON(3, Tuner, WeighsTheSlowestRankAndCountsItsTrials) {
  TuneOptions options = all_fixed(team);
  options.warmups = 2;
  options.trials = 3;
  FftWork work = pretend_fft<rank_1_sleeps>(FftStrategy::staged);
  work.weight = 1000;
  calls = 0;
  const Tuning result = tune(team.comm(), array_extents, {work}, options);
  EXPECT_EQ(calls, 5);
  EXPECT_GE(result.candidates[0].seconds, 3);
  EXPECT_EQ(result.fft_strategy, FftStrategy::staged);

  options.drop_ratio = 1e-9;  // The second candidate stops after its first trial.
  calls = 0;
  const Tuning both = tune(team.comm(), array_extents, {pretend_fft<rank_1_sleeps>()}, options);
  EXPECT_EQ(calls, 5 + 3);
  EXPECT_EQ(both.candidates.back().outcome, Outcome::dropped);
}

TEST_ON(3, Tuner, OutlivesACandidateThatFailsOnOneRank) {
  const auto run = [&](FftStrategy strategy) {
    return tune(team.comm(), array_extents,
                {TransposeWork{}, pretend_fft<fused_fails_on_rank_1>(strategy)}, all_fixed(team));
  };
  const Tuning result = run(FftStrategy::automatic);
  EXPECT_EQ(result.fft_strategy, FftStrategy::staged);
  EXPECT_EQ(result.candidates.back().failure, "tune on rank 1: it broke");
  EXPECT_TRUE(raises(ErrorKind::system, {"no candidate works", "it broke"},
                     [&] { run(FftStrategy::fused); }));
}

TEST_ON(3, Tuner, RefusesOnAllRanks) {
  const auto refuses = [&](const Work& work, const TuneOptions& options, const char* words) {
    const bool is_odd = team.rank() == 2;
    EXPECT_TRUE(raises({ErrorKind::invalid_argument, ErrorKind::mismatch}, {words, "rank 2"}, [&] {
      tune(team.comm(), array_extents, {is_odd ? work : TransposeWork{}},
           is_odd ? options : brief());
    }));
  };
  const auto with = [](auto field, auto value) {
    TuneOptions options = brief();
    options.*field = value;
    return options;
  };
  refuses(TransposeWork{.to = 3}, brief(), "work[0], to = 3");
  refuses(TransposeWork{.to = 2}, brief(), "to = 2");
  refuses(TransposeWork{.element_bytes = 0}, brief(), "element_bytes = 0");
  refuses(TransposeWork{.weight = NAN}, brief(), "weight = nan");
  refuses(TransposeWork{.weight = 0}, brief(), "nothing to time");
  refuses(HaloWork{.storage = {.halo = {0, -1, 0}}}, brief(), "halo = {0, -1, 0}");
  refuses(FftWork{.planner = nullptr}, brief(), "planner");
  refuses(TransposeWork{}, with(&TuneOptions::trials, 0), "trials = 0");
  refuses(TransposeWork{}, with(&TuneOptions::retune, true), "retune = true");
  refuses(TransposeWork{}, with(&TuneOptions::pencils, PencilOptions{{2, 2}}), "ranks = {2, 2}");
  refuses(TransposeWork{},
          with(&TuneOptions::protocols, std::vector{Protocol{Transport::automatic}}),
          "transport = auto");
}

TEST_ON(3, Tuner, StopsEverywhereIfProgressThrows) {
  TuneOptions options = brief();
  if (team.rank() == 1)
    options.progress = [](const Candidate&) { throw std::runtime_error("enough"); };
  EXPECT_TRUE(
      raises(ErrorKind::system, {"rank 1", "enough"}, [&] { tune_transpose(team, options); }));
}

TEST_ON(3, Tuner, MeasuresNothingTheSecondTime) {
  const TuningFolder scratch;
  const Environment file("GRIDLOOM_TUNE_FILE", scratch.file);
  int measurements = 0;
  TuneOptions options = brief();
  options.progress = [&](const Candidate&) { ++measurements; };
  const Tuning first = tune_transpose(team, options);
  EXPECT_FALSE(first.from_file);
  EXPECT_EQ(std::filesystem::exists(scratch.file), team.rank() == 0);

  // Other problems neither get its answer nor displace it.
  EXPECT_FALSE(tune_transpose(team, all_fixed(team)).from_file);
  EXPECT_FALSE(tune(team.comm(), array_extents, {TransposeWork{}}, all_fixed(team)).from_file);
  measurements = 0;
  const Tuning second = tune_transpose(team, options);
  EXPECT_TRUE(second.from_file);
  EXPECT_EQ(measurements, 0);
  EXPECT_EQ(text_of(second), text_of(first));
  use(team, second);

  options.retune = true;
  const Tuning third = tune_transpose(team, options);
  EXPECT_GT(measurements, 0);
  EXPECT_EQ(text_of(tune_transpose(team, brief())), text_of(third));
}

TEST_ON(2, Tuner, TakesNoChoiceFromTheFileThatIsClosedToIt) {
  const TuningFolder scratch;
  TuneOptions options = all_fixed(team);
  options.context.memory = Memory::host;
  options.protocols = {mpi_signal, {Transport::nccl, Sync::signal}};
  options.file = scratch.file;
  const auto tune_after = [&](void (*edit)(Candidate&)) {
    if (team.rank() == 0) {
      tuning::Record record = tuning::load(scratch.file).at(0);
      edit(record.candidates[0]);
      tuning::store(scratch.file, record);
    }
    const Tuning result = tune_transpose(team, options);
    EXPECT_FALSE(result.from_file);
    return name_of(result.candidates[0]);
  };
  tune_transpose(team, options);
  EXPECT_EQ(tune_after([](Candidate& one) { one.protocol.transport = Transport::nccl; }),
            "grid 2x1, mpi/signal");
  EXPECT_EQ(tune_after([](Candidate& one) { one.ranks = {1, 2}; }), "grid 2x1, mpi/signal");
}

TEST_ON(2, Tuner, WarnsOnceOfABadFileAndLeavesIt) {
  const TuningFolder scratch;
  const auto warning = [&](const std::string& path) {
    TuneOptions options = all_fixed(team);
    options.file = path;
    ::testing::internal::CaptureStderr();
    EXPECT_FALSE(tune_transpose(team, options).from_file);
    return ::testing::internal::GetCapturedStderr();
  };
  const auto expected = [&](const std::string& path, const std::string& rest) {
    return team.rank() > 0 ? "" : "gridloom: the tuning file \"" + path + "\" " + rest + "\n";
  };
  const std::string newer = R"({"format": "gridloom-tuning", "version": 2})";
  scratch.write(newer);
  EXPECT_EQ(warning(scratch.file),
            expected(scratch.file,
                     "is ignored and left as it is: it has the newer format version 2, and this "
                     "Gridloom reads version 1"));
  EXPECT_EQ(scratch.read(), newer);
  const std::string lost = scratch.folder + "/absent/tuning.json";
  EXPECT_EQ(warning(lost),
            expected(lost, "was not updated: cannot open " + lost + ": No such file or directory"));
}

}  // namespace
}  // namespace gridloom::testing
