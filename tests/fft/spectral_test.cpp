// Truncated spectra, adjoints and convolutions, on every route and kind of memory.
#include <deque>

#include "fft/dense.hpp"
#include "fft/draws.hpp"
#include "fft/fft_trial.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

/// Gaussian elimination on one line of `modes`, which starts `at`.
void solve_line(Whole& modes, Extents at, const Tridiagonal& matrix, const Formula& shift) {
  std::int64_t& j = at[matrix.axis];
  std::vector<Exact> pivots;
  std::vector<Exact> sides;
  const auto entry = [](const AxisValues& diagonal, std::int64_t row) {
    return Exact(diagonal.numbers()[row]);
  };
  for (j = 0; j < modes.extents[matrix.axis]; ++j) {
    const Exact part = j > 0 ? entry(matrix.below, j) / pivots.back() : 0;
    pivots.push_back(entry(matrix.centre, j) + shift(at) -
                     (j > 0 ? part * entry(matrix.above, j - 1) : 0));
    sides.push_back(modes[at] - (j > 0 ? part * sides.back() : 0));
  }
  for (Exact next = 0; j-- > 0;) {
    modes[at] = next = (sides[j] - entry(matrix.above, j) * next) / pivots[j];
  }
}

/// Which of two convolutions with different terms is captured. The one that is checked comes last.
enum class Captured { none, checked, other };

/// An FFT of any types, beside its oracle.
class SpectralTrial {
 public:
  SpectralTrial(const Context& context, Layout layout, detail::FftTypes types,
                const FftOptions& options, Dice& dice)
      : context_(context),
        layout_(std::move(layout)),
        types_(types),
        dice_(dice),
        fft_(context, layout_, types, options),
        oracle_(layout_.extents(), types.is_field_complex, options) {}

  void check_transforms_and_adjoints() {
    using detail::UntypedFft;
    check_call("forward", &UntypedFft::forward_fields, &DenseFft::forward, true);
    check_call("backward", &UntypedFft::backward_fields, &DenseFft::backward, false);
    check_call("forward_adjoint", &UntypedFft::forward_adjoint_fields, &DenseFft::forward_adjoint,
               false);
    check_call("backward_adjoint", &UntypedFft::backward_adjoint_fields,
               &DenseFft::backward_adjoint, true);
  }

  void check_convolution(int count, std::optional<int> solved = {},
                         Captured captured = Captured::none) {
    const Whole field = Whole::random(layout_.extents(), types_.is_field_complex, dice_);
    const Whole modes = oracle_.forward(field);
    std::deque<Part> values;
    std::deque<Part> results;
    std::vector<Multiplier> multipliers(count);
    std::vector<Whole> wanted;
    std::vector<detail::Field> outputs;
    for (Multiplier& multiplier : multipliers) {
      wanted.push_back(oracle_.backward(draw_multiplier(multiplier, modes, solved, values)));
      outputs.push_back(results.emplace_back(make_part(true)).numbers());
    }
    Part separate = make_part(true);
    Part& input = count == 1 && captured == Captured::none && dice_.coin() ? results[0] : separate;
    input.fill(field);
    const auto call = [&](const std::vector<Multiplier>& by, Stream stream) {
      fft_.convolve_fields(input.numbers(), by, {outputs.data(), outputs.size()}, stream);
    };
    captured == Captured::none ? call(multipliers, {}) : replay(call, multipliers, captured);
    context_.synchronize();

    long double size = 0;
    for (const Exact& cell : oracle_.backward(modes).cells) size = std::max(size, std::abs(cell));
    for (int m = 0; m < count; ++m) {
      EXPECT_TRUE(results[m].holds(wanted[m], size)) << "multiplier " << m << "\n"
                                                     << fft_.describe();
    }
    if (&input == &separate) {
      EXPECT_TRUE(input.holds(field));
    }
  }

 private:
  Part make_part(bool is_field) {
    return {context_, is_field ? layout_ : fft_.spectrum(), types_.real_bytes,
            is_field ? types_.is_field_complex : types_.is_spectrum_complex,
            dice_.one_of(all_kinds)};
  }

  template <class Call>
  void check_call(const char* name, Call call, Whole (DenseFft::*oracle)(const Whole&) const,
                  bool reads_field) {
    Part in = make_part(reads_field);
    Part out = make_part(!reads_field);
    const Whole given =
        Whole::random((reads_field ? layout_ : fft_.spectrum()).extents(),
                      reads_field ? types_.is_field_complex : types_.is_spectrum_complex, dice_);
    in.fill(given);
    const std::array<detail::Field, 2> spans{in.numbers(), out.numbers()};
    (fft_.*call)({spans.data(), 1}, {&spans[1], 1}, {});
    context_.synchronize();
    EXPECT_TRUE(out.holds((oracle_.*oracle)(given), 1e-3)) << name << "\n" << fft_.describe();
  }

  /// Gives `terms` some of the axes, as this rank's part or as a whole. Returns all their numbers.
  std::vector<std::vector<std::complex<double>>> draw_terms(AxisList<AxisValues>& terms,
                                                            double neutral, bool is_complex,
                                                            std::optional<int> solved) {
    std::vector<std::vector<std::complex<double>>> all;
    const Box& box = fft_.spectrum().box();
    for (int a = 0; a < box.axes(); ++a) {
      auto& line = all.emplace_back(fft_.spectrum().extents()[a], neutral);
      terms.push_back({});
      if (dice_.coin()) continue;
      for (auto& term : line)
        term = {dice_.between(0, 2) / 2.0, is_complex && dice_.coin() ? 0.5 : 0};
      const bool is_own = dice_.coin() && !solved;
      terms[a] = is_own ? std::span(line).subspan(box.lo[a], box.extent(a)) : std::span(line);
    }
    return all;
  }

  /// Returns what it makes of `modes`.
  Whole draw_multiplier(Multiplier& multiplier, Whole modes, std::optional<int> solved,
                        std::deque<Part>& arrays) {
    const auto may_be_complex = [&] { return types_.is_spectrum_complex && dice_.coin(); };
    Whole values(modes.extents, [](const Extents& /*at*/) { return Exact{1}; });
    if (dice_.coin() && !solved) {
      const bool is_complex = may_be_complex();
      values = Whole::random(modes.extents, is_complex, dice_);
      arrays.emplace_back(context_, fft_.spectrum(), types_.real_bytes, is_complex).fill(values);
      multiplier.values = arrays.back().numbers();
    }
    const auto factors = draw_terms(multiplier.factors, 1, may_be_complex(), solved);
    const auto divisors =
        draw_terms(multiplier.divisor_terms, 0, !solved && may_be_complex(), solved);
    const bool divides =
        !solved && std::ranges::any_of(multiplier.divisor_terms, &AxisValues::are_given);
    const Formula divisor = [&](const Extents& at) {
      Exact sum = 0;
      for (int a = 0; a < at.size(); ++a) sum += Exact(divisors[a][at[a]]);
      return sum;
    };
    for_each_cell(geometry::whole(modes.extents), [&](const Extents& at) {
      modes[at] *= values[at];
      for (int a = 0; a < at.size(); ++a) modes[at] *= Exact(factors[a][at[a]]);
      if (divides) modes[at] = divisor(at) == Exact{} ? 0 : modes[at] / divisor(at);
    });
    if (!solved) return modes;

    const auto diagonal = [&](int least, int most) {
      std::vector<double> entries(modes.extents[*solved]);
      for (double& entry : entries) entry = dice_.between(least, most) / 4.0;
      return AxisValues(entries);
    };
    multiplier.tridiagonal = {*solved, diagonal(-4, 4), diagonal(9, 12), diagonal(-4, 4)};
    Box lines = geometry::whole(modes.extents);
    lines.hi[*solved] = 1;
    for_each_cell(
        lines, [&](const Extents& at) { solve_line(modes, at, *multiplier.tridiagonal, divisor); });
    return modes;
  }

  template <class Call>
  void replay(const Call& call, const std::vector<Multiplier>& checked, Captured captured) {
    const std::vector<double> sevens(fft_.spectrum().extents()[0], 7);
    std::vector<Multiplier> others = checked;
    for (Multiplier& multiplier : others) multiplier.factors = multiplier.divisor_terms = {sevens};
    fft_.plan_convolve(checked);
    const OwnStream stream;
    const bool has_checked = captured == Captured::checked;
    const auto launch = gpu::capture(stream, [&] { call(has_checked ? checked : others, stream); });
    call(has_checked ? others : checked, stream);
    launch(stream);
    if (!has_checked) call(checked, stream);
    context_.synchronize(stream);
  }

  const Context& context_;
  Layout layout_;
  detail::FftTypes types_;
  Dice& dice_;
  detail::UntypedFft fft_;
  DenseFft oracle_;
};

void try_random_operators(Dice& dice, const Context& context) {
  auto [layout, types, options, storage, extents] = draw_fft(dice, context);
  std::optional<int> solved;
  for (int a = 0; a < layout.axes(); ++a) {
    const std::int64_t n = layout.extents()[a];
    const bool is_transformed = schedule::contains(options.axes, a);
    if (!is_transformed) solved = a;
    options.modes.push_back(is_transformed && dice.coin() ? dice.between(1, n) : n);
    extents[a] = a == options.real_axis ? options.modes[a] / 2 + 1 : options.modes[a];
  }
  if (options.spectrum) options.spectrum = dice.any_layout(context, extents, 1);
  SpectralTrial trial(context, layout, types, options, dice);
  trial.check_transforms_and_adjoints();
  trial.check_convolution(dice.between(1, 3));
  if (solved) trial.check_convolution(dice.between(1, 2), solved);
}

TEST_ON(all_ranks, Ffts, RandomTruncationsAdjointsAndConvolutions) {
  for (const ContextOptions& options : {ContextOptions{}, {.threads = 2, .chunk_bytes = 64}}) {
    const Context context = team.context(options);
    for (int seed = 0; seed < repeats(10); ++seed) {
      SCOPED_TRACE(seed);
      Dice dice(7000 * team.size() + 2 * seed + (options.threads ? 1 : 0));
      try_random_operators(dice, context);
    }
  }
}

// These lines have several stages, lie side by side or end to end, and reach a GPU's fast paths.
TEST_ON(2, Large, TruncationsAndConvolutionsOfLongerLines) {
  const Context context = team.context();
  Dice dice(3);
  for (const std::int64_t n : {24, 34, 288}) {
    for (const Order& order : {Order{0, 1}, Order{1, 0}}) {
      SCOPED_TRACE(n);
      const Extents extents{n < 100 ? 40 : 2, n};
      const FftOptions options{.modes = {extents[0], dice.coin() ? n : 2 * n / 3}};
      SpectralTrial trial(context, Slabs(context, extents).across(1, {.order = order}),
                          {dice.coin() ? 4 : 8, true, true}, options, dice);
      trial.check_transforms_and_adjoints();
      trial.check_convolution(3);
    }
  }
}

TEST_ON(2, Large, TruncationsAndConvolutionsOfOddRealLines) {
  const Context context = team.context();
  Dice dice(5);
  for (const std::int64_t n : {19, 45}) {
    for (const std::int64_t modes : {n, 2 * n / 3}) {
      SCOPED_TRACE(modes);
      SpectralTrial trial(context, Slabs(context, {n, 3}).across(1), real_double,
                          {.axes = {0}, .modes = {modes, 3}, .real_axis = 0}, dice);
      trial.check_transforms_and_adjoints();
      trial.check_convolution(2);
    }
  }
}

// The first has them on the way there, and the second on the way back.
TEST_ON(2, Large, TruncationsThroughTheStripsOfAGpu) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  Dice dice(8);
  for (const auto& [n, modes] :
       {std::pair<Extents, Extents>{{18, 512, 2}, {17, 340, 2}}, {{512, 16, 2}, {341, 16, 2}}}) {
    SpectralTrial(context, Slabs(context, n).across(2), complex_double, {.modes = modes}, dice)
        .check_transforms_and_adjoints();
  }
}

// A GPU factors the twiddles of such a line, there and back.
TEST_ON(2, Large, AConvolutionOfVeryLongLines) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  Dice dice(7);
  SpectralTrial(context, Slabs(context, {1050, 2}).across(1), complex_double, {.axes = {0}}, dice)
      .check_convolution(1);
}

// On the host it shares its tiles with the transforms along y, and on a GPU it has several pieces.
TEST_ON(2, Large, ATridiagonalSolveAlongAnAxisThatStaysWhole) {
  const Context context = team.context({.chunk_bytes = 256});
  Dice dice(6);
  for (const detail::FftTypes types : {real_double, real_float}) {
    for (const Basis along_y : {Basis::fourier, Basis::dct2}) {
      const Extents extents{10, 16, along_y == Basis::fourier ? 37 : 64};
      const FftOptions options{.axes = {0, 1},
                               .bases = {Basis::fourier, along_y, Basis::fourier},
                               .modes = {10, dice.coin() ? 16 : 11, extents[2]},
                               .real_axis = 0};
      SpectralTrial trial(context, Slabs(context, extents).across(1), types, options, dice);
      for (const int count : {1, 1, 2}) trial.check_convolution(count, 2);
    }
  }
}

TEST_ON(2, Large, ATridiagonalSolveTooLongForATile) {
  const Context context = team.context();
  Dice dice(4);
  SpectralTrial(context, Slabs(context, {2, 17'000}).across(1), complex_double, {.axes = {0}}, dice)
      .check_convolution(1, 1);
}

TEST_ON(all_ranks, Graphs, KeepTheTermsOfAConvolution) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  const Transport transport = *context.options().transport;
  if (context.options().ranks_per_node != 0 && transport != Transport::nvshmem &&
      transport != Transport::nccl) {
    GTEST_SKIP() << "this transport needs the host";
  }
  Dice dice(5);
  for (const Captured captured : {Captured::checked, Captured::other}) {
    SpectralTrial(context, Pencils(context, {6, 5, 9}).along(0), real_double, {.real_axis = 0},
                  dice)
        .check_convolution(captured == Captured::other ? 1 : 2, {}, captured);
  }
}

TEST_ON(at_least(2), Arguments, OfAConvolution) {
  const Context context = team.context();
  const Layout x = Pencils(context, {8, 6, 12}).along(0);
  const auto refuses_modes = [&](ErrorKind kind, const char* words, const FftOptions& options) {
    EXPECT_TRUE(raises(kind, {words}, [&] { const Fft<double> fft(context, x, options); }));
  };
  refuses_modes(ErrorKind::invalid_argument, "from 1 to", {.modes = {9, 6, 12}});
  refuses_modes(ErrorKind::invalid_argument, "from 1 to", {.modes = {0, 6, 12}});
  refuses_modes(ErrorKind::invalid_argument, "modes has 2", {.modes = {4, 4}});
  refuses_modes(ErrorKind::invalid_argument, "not transformed", {.axes = {0}, .modes = {4, 4, 12}});
  refuses_modes(ErrorKind::mismatch, "modes", {.modes = {4 + team.rank() % 2, 6, 12}});

  Array<double> u(context, x);
  const std::vector<double> twelve(12, 1);
  const std::vector<double> too_many(13, 1);
  const Multiplier solver{.tridiagonal = Tridiagonal{2, twelve, twelve, twelve}};
  // Only the last rank is wrong, and the others hear of it.
  const auto refuses = [&](const char* words, const Multiplier& right, const Multiplier& wrong) {
    Fft<double> fft(context, x, {.axes = {0, 1}});
    const bool is_guilty = team.rank() == team.size() - 1;
    fft.plan_convolve({&right, 1});
    const auto error = error_of([&] {
      fft.convolve(u, is_guilty ? wrong : right, u);
      context.synchronize();
    });
    EXPECT_TRUE(!is_guilty || (error && std::strstr(error->what(), words) != nullptr)) << words;
    EXPECT_TRUE(team.all(!error || error->kind() != ErrorKind::timeout)) << words;
  };
  refuses("13 numbers along axis 1", {}, {.factors = {{}, too_many}});
  refuses("4 entries", {}, {.divisor_terms = {{}, {}, {}, twelve}});
  refuses("single precision", {}, {.values = std::vector<float>(1)});
  refuses("too short", {}, {.values = std::span<const double>()});
  refuses("`centre` has 13", solver, {.tridiagonal = Tridiagonal{2, twelve, too_many, twelve}});
  refuses("is transformed", solver, {.tridiagonal = Tridiagonal{1, twelve, twelve, twelve}});
}

}  // namespace
}  // namespace gridloom::testing
