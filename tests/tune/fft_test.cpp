// Tuning and reporting of real FFTs.
#include <gridloom/tune.hpp>

#include "support/team.hpp"
#include "tune/scratch.hpp"

namespace gridloom::testing {
namespace {

TEST_ON(4, Tuner, ChoosesAnFftStrategyThatTransformsAnImpulse) {
  const Extents extents{9, 6, 5};
  const Tuning best =
      tune(team.comm(), extents,
           {FftWork{.storage = {.halo = {1, 1, 1}}, .in_place = true},
            FftWork{.axis = 2, .real_bytes = 4, .is_field_complex = true, .own_memory = true}},
           {.context = {.memory = configuration().memory, .sync = Sync::signal},
            .warmups = 0,
            .trials = 1,
            .exhaustive = true});
  EXPECT_EQ(best.candidates.size(), 3U * 2);
  for (const Candidate& one : best.candidates) EXPECT_EQ(one.failure, "");

  const Context context(team.comm(), best.context);
  const Layout x = Pencils(context, extents, best.pencils).along(0);
  Fft<double> fft(context, x, {.strategy = best.fft_strategy});
  Array<double> field(context, x);
  Array<std::complex<double>> modes(context, fft.spectrum());
  std::vector<double> impulse(x.size());
  if (team.rank() == 0) impulse[x.origin()] = 1;
  field.copy_from(impulse);
  fft.forward(field, modes);
  std::vector<std::complex<double>> ones(modes.size());
  modes.copy_to(ones);
  for (const std::complex<double> mode : ones) EXPECT_LT(std::abs(mode - 1.0), 1e-14);
}

TEST_ON(2, Tuner, PassesOnWhatAnFftRefuses) {
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"axes = {7}"}, [&] {
    tune(team.comm(), {8, 8, 8}, {FftWork{.options = {.axes = {7}}}},
         {.context = {.memory = configuration().memory}});
  }));
}

TEST_ON(2, Tuner, TellsFftsApartByTheirFields) {
  const TuningFolder scratch;
  TuneOptions options{.context = {.memory = configuration().memory}, .warmups = 0, .trials = 1};
  options.file = scratch.file;
  const auto with = [&](int fields) {
    return tune(team.comm(), {8, 8, 8}, {FftWork{.options = {.fields = fields}}}, options);
  };
  EXPECT_FALSE(with(1).from_file);
  EXPECT_FALSE(with(2).from_file);
  EXPECT_TRUE(with(1).from_file);
  EXPECT_TRUE(with(2).from_file);
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"fields"}, [&] { with(1 + team.rank()); }));
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"options.fields = 0"}, [&] { with(0); }));
}

TEST_ON(2, Reports, GiveAnFftOneLine) {
  const Context context = team.context({.report = true});
  const Layout x = Pencils(context, {8, 8, 8}).along(0);
  std::optional<Fft<double>> fft(std::in_place, context, x);
  Array<double> field(context, x);
  Array<std::complex<double>> modes(context, fft->spectrum());
  fft->forward(field, modes);
  fft->backward(modes, field);
  context.synchronize();
  ::testing::internal::CaptureStderr();
  fft.reset();
  const std::string line = ::testing::internal::GetCapturedStderr();
  EXPECT_TRUE(
      line.starts_with("gridloom: Fft #1 on rank " + std::to_string(team.rank()) + ": 2 calls"))
      << line;
  EXPECT_EQ(line.find('\n'), line.size() - 1);
}

}  // namespace
}  // namespace gridloom::testing
