// A sum that does not depend on the order or the grouping of its terms, after Demmel and Nguyen,
// "Parallel Reproducible Summation", 2015.
//
// The range of doubles is cut into fixed *bins* of 50 bits. A term is split into one whole number
// for each bin, in a way that depends on that term alone, and those are added exactly. Only the
// highest bin that any term reaches and the two below it are kept.
//
// All of it is constexpr, so that the host and the GPU run the same code.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace gridloom::kernels::reduction {

/// For exponents from -1022 to 1023.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

/// A term's share of the three bins, the highest first, in units of each. None exceeds 2^49.
struct Shares {
  std::int64_t of[3];
};

/// Whether a term that has been multiplied by a sum's `scale()` is finite and within its bins.
constexpr bool fits_bins(double scaled) { return (scaled < 0x1p49) & (scaled > -0x1p49); }

/// Rounds `rest` to a multiple of `unit`, takes that from it, and returns how many units it is.
constexpr std::int64_t take_multiple(double& rest, double unit) {
  const double offset = 0x1.8p52 * unit;  // The last bit of a number near this is one unit.
  const double rounded = rest + offset;
  rest -= rounded - offset;
  return static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(rounded) -
                                   std::bit_cast<std::uint64_t>(offset));
}

/// They mean something only for a term that fits.
constexpr Shares shares_of(double scaled) {
  return {
      {take_multiple(scaled, 1), take_multiple(scaled, 0x1p-50), take_multiple(scaled, 0x1p-100)}};
}

class BinnedSum {
 public:
  static constexpr int bins = 3;

  /// Takes a term to units of the highest bin.
  [[nodiscard]] constexpr double scale() const { return power_of_two(-lowest_exponent() - 100); }

  /// Moves the bins up until they hold `term`, or notes that it is not finite.
  constexpr void admit(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const auto exponent = static_cast<int>(bits >> 52U & 0x7ffU);
    if (exponent < 0x7ff) return raise_to((exponent - 48) / bin_bits);
    if (bits << 12U != 0) infinities_ |= both_signs;
    infinities_ |= bits >> 63U != 0 ? negative : positive;
  }

  constexpr void add(double term) {
    double scaled = term * scale();
    if (!fits_bins(scaled)) {
      admit(term);
      scaled = term * scale();
      if (!fits_bins(scaled)) return;
    }
    add(shares_of(scaled));
  }

  /// The shares of any terms, at the present scale.
  constexpr void add(const Shares& shares) {
    for (int b = 0; b < bins; ++b) low_[b] += shares.of[b];
  }

  /// Carries stay with their bin, since one that went into the next would outlive it.
  constexpr void carry() {
    for (int b = 0; b < bins; ++b) {
      high_[b] += low_[b] >> bin_bits;
      low_[b] &= bin_mask;
    }
  }

  constexpr void merge(BinnedSum other) {
    raise_to(other.level_);
    other.raise_to(level_);
    for (int b = 0; b < bins; ++b) {
      low_[b] += other.low_[b];
      high_[b] += other.high_[b];
    }
    infinities_ |= other.infinities_;
    carry();
  }

  /// The bins' total, rounded once.
  template <class Real>
  [[nodiscard]] constexpr Real rounded() const {
    using Limits = std::numeric_limits<Real>;
    if (infinities_ == both_signs) return Limits::quiet_NaN();
    if (infinities_ != 0) return infinities_ == positive ? Limits::infinity() : -Limits::infinity();

    Digits digits{0, high_[0], low_[0] + high_[1], low_[1] + high_[2], low_[2]};
    normalise(digits);
    const bool is_negative = digits[0] < 0;
    if (is_negative) {
      for (std::int64_t& digit : digits) digit = -digit;
      normalise(digits);
    }
    int exponent = lowest_exponent();
    const double leading = static_cast<Real>(leading_bits(digits, exponent));
    const double size =
        leading * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
    return static_cast<Real>(is_negative ? -size : size);
  }

 private:
  static constexpr int bin_bits = 50;
  static constexpr std::int64_t bin_mask = (std::int64_t{1} << bin_bits) - 1;
  /// Infinities of both signs make a NaN, so a NaN is noted as both.
  enum Signs : std::uint32_t { positive = 1, negative = 2, both_signs = 3 };
  /// In base 2^50, the highest first.
  using Digits = std::int64_t[bins + 2];

  /// Of the lowest bin's unit. At level 0 that is the smallest double.
  [[nodiscard]] constexpr int lowest_exponent() const { return level_ * bin_bits - 1074; }

  constexpr void raise_to(int level) {
    if (level_ < level - bins) level_ = level - bins;
    for (; level_ < level; ++level_) {
      for (int b = bins - 1; b > 0; --b) {
        low_[b] = low_[b - 1];
        high_[b] = high_[b - 1];
      }
      low_[0] = high_[0] = 0;
    }
  }

  /// Leaves the sign in the first digit.
  static constexpr void normalise(Digits& digits) {
    for (int d = bins + 1; d > 0; --d) {
      digits[d - 1] += digits[d] >> bin_bits;
      digits[d] &= bin_mask;
    }
  }

  /// At least the first 61 bits, with the last one set if any after it is, so that they round as
  /// all would. Raises `exponent` by the number that it leaves out.
  static constexpr std::uint64_t leading_bits(const Digits& digits, int& exponent) {
    std::uint64_t leading = 0;
    for (const std::uint64_t digit : digits) {
      const auto as_double = std::bit_cast<std::uint64_t>(static_cast<double>(leading | 1U));
      const int width = static_cast<int>(as_double >> 52U) - 1022;  // Or one too many.
      const int room = width > 61 ? 0 : 63 - width;
      const int left_out = room < bin_bits ? bin_bits - room : 0;
      leading = leading << (bin_bits - left_out) | digit >> left_out;
      if (digit >> left_out << left_out != digit) leading |= 1U;
      exponent += left_out;
    }
    return leading;
  }

  // Bin `b` holds `high_[b] * 2^50 + low_[b]` of its units, which has room for 2^60 terms.
  std::int64_t low_[bins] = {};
  std::int64_t high_[bins] = {};
  std::int32_t level_ = 0;
  std::uint32_t infinities_ = 0;
};

}  // namespace gridloom::kernels::reduction
