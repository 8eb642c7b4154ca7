#include "api/multiplier.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "device/runtime.hpp"
#include "kernels/fft/passes.hpp"
#include "support/fail.hpp"

namespace gridloom {
namespace {

using Term = std::complex<double>;

template <class Real>
std::vector<Term> widened(const detail::Numbers& numbers) {
  const auto* parts = static_cast<const Real*>(numbers.data);
  if (!numbers.is_complex) return {parts, parts + numbers.count};
  const auto* first = static_cast<const std::complex<Real>*>(numbers.data);
  return {first, first + numbers.count};
}

template <class T>
std::span<T> room_for(std::int64_t count, std::vector<std::byte>& bytes) {
  bytes.resize(count * sizeof(T));
  return {reinterpret_cast<T*>(bytes.data()), static_cast<std::size_t>(count)};
}

template <class Real>
class TermMaker {
 public:
  TermMaker(const schedule::FftProblem& problem, const Box& modes)
      : problem_(problem), spectrum_(problem.convolution->spectrum), modes_(modes) {}

  kernels::Multiplier make(const Multiplier& given, detail::MultiplierTerms& terms) const {
    kernels::Multiplier made{
        .values = values_of(given.values),
        .factors = table_of("factors", given.factors, 1, terms.factors),
        .divisors = table_of("divisor_terms", given.divisor_terms, 0, terms.divisors),
        .has_complex_values = given.values.is_complex,
        .has_complex_divisors = std::ranges::any_of(given.divisor_terms, &AxisValues::are_complex)};
    if (!given.tridiagonal) return made;
    if (made.has_complex_divisors) refuse("divisor_terms must be real beside tridiagonal");
    made.rows = rows_of(*given.tridiagonal, given.divisor_terms, terms.rows);
    return made;
  }

 private:
  void check_realness(const char* name, bool is_complex) const {
    if (is_complex && !problem_.types.is_spectrum_complex) {
      refuse("{} are complex, but the modes of this FFT are real", name);
    }
  }

  [[nodiscard]] const std::byte* values_of(const detail::Numbers& values) const {
    if (values.real_bytes == 0) return nullptr;
    if (values.real_bytes != sizeof(Real)) {
      refuse("values are in {} precision, but the FFT is not",
             values.real_bytes == sizeof(float) ? "single" : "double");
    }
    check_realness("values", values.is_complex);
    const auto axis = problem_.convolution->tridiagonal_axis;
    if (axis && !spectrum_.decomposition().is_whole(*axis)) {
      refuse(
          "values beside tridiagonal need a spectrum in which axis {0} is whole: plan the FFT "
          "with whole_axis = {0}",
          *axis);
    }
    return static_cast<const std::byte*>(values.data);
  }

  /// Those for `modes_`, which differ from the spectrum's where a solve has gathered its axis. None
  /// stand for zeros along that axis, such as its wavenumbers.
  [[nodiscard]] std::span<const Term> own_part(const char* name, int axis,
                                               std::span<const Term> numbers) const {
    const Box& owned = spectrum_.box();
    const std::int64_t all = problem_.spectrum_extents[axis];
    if (std::ssize(numbers) == all) return numbers.subspan(modes_.lo[axis], modes_.extent(axis));
    if (std::ssize(numbers) != owned.extent(axis)) {
      refuse(
          "{} has {} numbers along axis {}, but must have {}, one for each of this rank's modes, "
          "or all {}",
          name, numbers.size(), axis, owned.extent(axis), all);
    }
    if (owned.lo[axis] <= modes_.lo[axis] && modes_.hi[axis] <= owned.hi[axis]) {
      return numbers.subspan(modes_.lo[axis] - owned.lo[axis], modes_.extent(axis));
    }
    if (axis != problem_.convolution->tridiagonal_axis ||
        std::ranges::count(numbers, Term{}) != std::ssize(numbers)) {
      refuse(
          "{} must have all {} numbers along axis {}, since the tridiagonal solve needs modes "
          "that this rank does not own",
          name, all, axis);
    }
    return {};
  }

  const std::byte* table_of(const char* name, const AxisList<AxisValues>& given, Real neutral,
                            std::vector<std::byte>& bytes) const {
    if (given.size() > modes_.axes()) {
      refuse("{} has {} entries, but the field has {} axes", name, given.size(), modes_.axes());
    }
    check_realness(name, std::ranges::any_of(given, &AxisValues::are_complex));
    if (modes_.empty() || std::ranges::none_of(given, &AxisValues::are_given)) return nullptr;
    const auto table =
        room_for<std::complex<Real>>(kernels::first_term(modes_, modes_.axes()), bytes);
    std::ranges::fill(table, neutral);
    for (int axis = 0; axis < given.size(); ++axis) {
      if (!given[axis].are_given()) continue;
      const auto line = table.subspan(kernels::first_term(modes_, axis), modes_.extent(axis));
      std::ranges::fill(line, Real{0});
      std::ranges::copy(own_part(name, axis, given[axis].numbers()), line.begin());
    }
    return bytes.data();
  }

  /// A row's sum is made 0 if it is within the rounding of its entries.
  const std::byte* rows_of(const Tridiagonal& matrix, const AxisList<AxisValues>& divisor_terms,
                           std::vector<std::byte>& bytes) const {
    const std::int64_t n = problem_.extents()[matrix.axis];
    double epsilon = std::numeric_limits<double>::epsilon();
    const auto diagonal = [&](const char* name, const AxisValues& values) {
      if (std::ssize(values.numbers()) != n) {
        refuse("the tridiagonal matrix's `{}` has {} numbers, but axis {} has {} cells", name,
               values.numbers().size(), matrix.axis, n);
      }
      if (values.are_complex()) refuse("the tridiagonal matrix's `{}` must be real", name);
      if (values.were_floats()) epsilon = std::numeric_limits<float>::epsilon();
      return values.numbers();
    };
    const auto below = diagonal("below", matrix.below);
    const auto centre = diagonal("centre", matrix.centre);
    const auto above = diagonal("above", matrix.above);
    if (modes_.empty()) return nullptr;
    const bool has_shifts =
        matrix.axis < divisor_terms.size() && divisor_terms[matrix.axis].are_given();
    const auto shifts =
        has_shifts ? own_part("divisor_terms", matrix.axis, divisor_terms[matrix.axis].numbers())
                   : std::span<const Term>{};

    const auto rows = room_for<kernels::MatrixRow<Real>>(n, bytes);
    for (std::int64_t j = 0; j < n; ++j) {
      const double lower = j > 0 ? below[j].real() : 0;
      const double upper = j + 1 < n ? above[j].real() : 0;
      double sum = lower + centre[j].real() + upper;
      double error = 4 * epsilon * std::abs(centre[j].real());
      if (std::abs(sum) <= error) sum = error = 0;
      if (!shifts.empty()) sum += shifts[j].real();
      error += 4 * std::numeric_limits<Real>::epsilon() * std::abs(sum);
      rows[j] = {static_cast<Real>(lower), static_cast<Real>(upper), static_cast<Real>(sum),
                 static_cast<Real>(error)};
    }
    return bytes.data();
  }

  const schedule::FftProblem& problem_;
  const geometry::Placement& spectrum_;
  const Box& modes_;
};

}  // namespace

AxisValues::AxisValues(const detail::Numbers& numbers) : real_bytes_(numbers.real_bytes) {
  if (numbers.count > 0 && device::locate(numbers.data).kind == device::Location::device) {
    refuse(
        "a Multiplier's numbers along an axis are in device memory at {}, but must be in host "
        "memory. Only its values lie on the GPU",
        numbers.data);
  }
  const auto copy = std::make_shared<std::vector<Term>>(
      real_bytes_ == sizeof(float) ? widened<float>(numbers) : widened<double>(numbers));
  numbers_ = *copy;
  owner_ = copy;
  are_complex_ = std::ranges::any_of(numbers_, [](Term term) { return term.imag() != 0; });
}

kernels::Multiplier detail::checked_multiplier(const Multiplier& given,
                                               const schedule::FftProblem& problem,
                                               const Box& modes, MultiplierTerms& terms) {
  if (problem.types.real_bytes == sizeof(float)) {
    return TermMaker<float>(problem, modes).make(given, terms);
  }
  return TermMaker<double>(problem, modes).make(given, terms);
}

}  // namespace gridloom
