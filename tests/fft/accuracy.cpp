// The host's transforms of single lines, on each instruction set. FFTW in long double gives the
// right values, and FFTW in the same precision the error to compare with.
#include <fftw3.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <random>

#include "kernels/host_fft/dft.hpp"
#include "kernels/private_memory.hpp"
#include "schedule/fft_problem.hpp"
#include "support/simd_targets.hpp"

namespace gridloom::kernels::host_fft {
namespace {

template <class Real>
struct Fftw;

#define GRIDLOOM_FFTW(Real, prefix)                            \
  template <>                                                  \
  struct Fftw<Real> {                                          \
    using Complex = prefix##complex;                           \
    static constexpr auto dft = prefix##plan_dft_1d;           \
    static constexpr auto from_real = prefix##plan_dft_r2c_1d; \
    static constexpr auto to_real = prefix##plan_dft_c2r_1d;   \
    static constexpr auto trigonometric = prefix##plan_r2r_1d; \
    static constexpr auto execute = prefix##execute;           \
    static constexpr auto destroy = prefix##destroy_plan;      \
  }
GRIDLOOM_FFTW(float, fftwf_);
GRIDLOOM_FFTW(double, fftw_);
GRIDLOOM_FFTW(long double, fftwl_);

/// The real numbers of a line on one side of its transform.
std::int64_t numbers(const LineKind& kind, bool is_complex) {
  if (!is_complex) return kind.length;
  return 2 * (kind.reads_complex == kind.yields_complex ? kind.length : kind.length / 2 + 1);
}

/// Transforms the lines of `given`, which lie one after another.
template <class Real, class Given>
std::vector<Real> by_fftw(const LineKind& kind, const std::vector<Given>& given) {
  using Api = Fftw<Real>;
  constexpr std::array kinds{FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                             FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  std::vector<Real> in(numbers(kind, kind.reads_complex));
  std::vector<Real> out(numbers(kind, kind.yields_complex));
  auto* complex_in = reinterpret_cast<typename Api::Complex*>(in.data());
  auto* complex_out = reinterpret_cast<typename Api::Complex*>(out.data());
  const int n = static_cast<int>(kind.length);
  const auto plan =
      kind.basis != Basis::fourier
          ? Api::trigonometric(n, in.data(), out.data(), kinds[int(kind.basis) - 1], FFTW_ESTIMATE)
      : !kind.reads_complex ? Api::from_real(n, in.data(), complex_out, FFTW_ESTIMATE)
      : !kind.yields_complex
          ? Api::to_real(n, complex_in, out.data(), FFTW_ESTIMATE)
          : Api::dft(n, complex_in, complex_out, kind.is_forward ? -1 : 1, FFTW_ESTIMATE);
  std::vector<Real> all;
  for (std::size_t first = 0; first < given.size(); first += in.size()) {
    std::copy_n(&given[first], in.size(), in.data());
    Api::execute(plan);
    all.insert(all.end(), out.begin(), out.end());
  }
  Api::destroy(plan);
  return all;
}

/// A vector's worth of lines, which are contiguous or else lie side by side.
template <class Real>
struct Group {
  Group(std::size_t numbers, int parts, int count, bool is_across)
      : values(numbers * count),
        lanes{values.data(), {}, is_across ? count * parts : parts, parts, is_across} {
    for (int lane = 0; lane < count; ++lane)
      lanes.starts[lane] = lane * (is_across ? parts : numbers);
  }

  Real& at(int lane, std::int64_t number) {
    return values[lanes.starts[lane] + number / lanes.parts * lanes.stride + number % lanes.parts];
  }

  std::vector<Real> values;
  Lanes<Real> lanes;
};

template <class Real>
std::vector<Real> by_gridloom(const Line<Real>& line, const LineKind& kind, bool is_across,
                              const std::vector<Real>& given) {
  const Vectors<Real>& vectors = dispatch_vectors<Real>();
  const int lanes = kind.is_split ? 1 : vectors.lanes;
  const std::int64_t size = std::int64_t{line.size} * lanes;
  const device::Buffer memory = allocate_private(false, size * sizeof(Real));
  auto* buffer = reinterpret_cast<Real*>(memory.get());
  std::fill_n(buffer, size, std::numeric_limits<Real>::signaling_NaN());

  Group<Real> in(line.in.size(), kind.reads_complex ? 2 : 1, lanes, is_across);
  Group<Real> out(line.out.size(), kind.yields_complex ? 2 : 1, lanes, is_across);
  Prefetcher none;
  std::vector<Real> all;
  for (auto next = given.begin(); next != given.end();) {
    int used = 0;
    for (; used < lanes && next != given.end(); ++used) {
      for (std::size_t i = 0; i < line.in.size(); ++i) in.at(used, i) = *next++;
    }
    const auto transform = kind.is_split ? vectors.transform_split : vectors.transform;
    transform(line, in.lanes, out.lanes, line.factor, buffer, none);
    for (int lane = 0; lane < used; ++lane) {
      for (std::size_t i = 0; i < line.out.size(); ++i) all.push_back(out.at(lane, i));
    }
  }
  return all;
}

/// The root of the mean square, as a part of that of the values.
template <class Real>
double error_of(const std::vector<Real>& values, const std::vector<long double>& exact) {
  long double squares = 0;
  long double errors = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    squares += exact[i] * exact[i];
    errors += (values.at(i) - exact[i]) * (values.at(i) - exact[i]);
  }
  return std::sqrt(errors / squares);
}

template <class Real>
void check_length(std::int64_t n) {
  std::vector<LineKind> kinds{{Basis::fourier, n, true, true, true},
                              {Basis::fourier, n, false, true, true},
                              {Basis::fourier, n, true, false, true},
                              {Basis::fourier, n, false, true, false}};
  for (int basis = n == 1 ? 2 : 1; basis <= 8; ++basis) {
    kinds.push_back({Basis(basis), n, true, false, false});
  }
  std::mt19937_64 random(n);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  std::vector<std::vector<Real>> inputs;
  std::vector<std::vector<long double>> exact;
  std::vector<double> theirs;
  for (LineKind& kind : kinds) {
    kind.is_split = n > longest_unsplit;
    auto& in = inputs.emplace_back((2000 / n + 1) * numbers(kind, kind.reads_complex));
    for (Real& number : in) number = uniform(random) / 3;
    exact.push_back(by_fftw<long double>(kind, in));
    theirs.push_back(error_of(by_fftw<Real>(kind, in), exact.back()));
  }

  static const std::vector<std::int64_t> targets = testing::simd_targets();
  for (const std::int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    Dfts<Real> dfts(dispatch_vectors<Real>());
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      const auto name = [&] {
        return fmt::format("{} of length {} in {} bytes on {}, case {}",
                           schedule::name_of(kinds[k].basis), n, sizeof(Real), simd_target(), k);
      };
      std::feclearexcept(FE_ALL_EXCEPT);
      const Line<Real> line = dfts.line_for(kinds[k]);
      for (const bool is_across : {false, true}) {
        const std::vector<Real> mine = by_gridloom(line, kinds[k], is_across, inputs[k]);
        EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0) << name();
        EXPECT_LE(error_of(mine, exact[k]), 1.5 * theirs[k])
            << name() << (is_across ? ", across" : "");
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

void check_both_precisions(std::int64_t n) {
  check_length<float>(n);
  check_length<double>(n);
}

TEST(Accuracy, EveryLengthUpTo512) {
  for (std::int64_t n = 1; n <= 512; ++n) check_both_precisions(n);
}

TEST(Accuracy, LongerLines) {
  std::mt19937_64 random(13);
  for (int i = 0; i < 12; ++i) check_both_precisions(513 + random() % (1000 << i / 3));
  // Many passes, two primes with passes of their own, a matrix, and a prime that is split.
  for (const std::int64_t n : {4096, 6720, 17 * 19 * 8, 16384, 20000, 16411})
    check_both_precisions(n);
}

TEST(Accuracy, AnAxisTooLongForItsPlacesIsRefused) {
  Dfts<float> dfts(dispatch_vectors<float>());
  for (const std::int64_t n : {std::int64_t{1} << 31, std::int64_t{32} * 16'777'213}) {
    EXPECT_THROW(dfts.plan(n, true), Error);
  }
}

TEST(Slow, AccuracyOfVeryLongLines) {
  for (const std::int64_t n : {1 << 18, 3 * 5 * 7 * 9 * 128, 2 * 65537, 131 * 1009, 32 * 16411}) {
    check_both_precisions(n);
  }
}

}  // namespace
}  // namespace gridloom::kernels::host_fft
