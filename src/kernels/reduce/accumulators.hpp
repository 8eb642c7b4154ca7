// What a reduction keeps for each of its results. Adding to and merging accumulators is exact, so
// no order of the two changes a bit. Zeroed memory is an accumulator that has seen nothing.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <gridloom/reduce_op.hpp>

#include "kernels/reduce/binned_sum.hpp"

namespace gridloom::kernels::reduction {

/// An accumulator needs a `carry` after at most so many terms, and before it is merged.
inline constexpr std::int64_t terms_per_carry = 4096;

template <class T>
struct RealSum : BinnedSum {
  using Value = T;
  [[nodiscard]] constexpr T result() const { return rounded<T>(); }
};

template <class T>
struct IntegerSum {
  using Value = T;

  constexpr void add(T term) { word += static_cast<std::uint64_t>(term); }
  constexpr void carry() {}
  constexpr void merge(IntegerSum other) { word += other.word; }
  [[nodiscard]] constexpr T result() const { return static_cast<T>(word); }

  std::uint64_t word = 0;
};

/// Keeps the greatest of keys that rise with the values, or fall for a minimum. They tell -0 from
/// +0, and a NaN's is above all others.
template <class T, ReduceOp op>
struct Extreme {
  using Value = T;

  constexpr void add(T value) { merge({key_of(value)}); }
  constexpr void carry() {}
  constexpr void merge(Extreme other) { word = word < other.word ? other.word : word; }

  [[nodiscard]] constexpr T result() const {
    const std::uint64_t rising = word ^ reversal;
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(rising ^ sign);
    } else {
      if (word == all) return std::numeric_limits<T>::quiet_NaN();
      return static_cast<T>(std::bit_cast<double>(rising ^ (rising >= sign ? sign : all)));
    }
  }

  std::uint64_t word = 0;

 private:
  static constexpr std::uint64_t all = ~std::uint64_t{0};
  static constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t reversal = op == ReduceOp::min ? all : 0;

  static constexpr std::uint64_t key_of(T value) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::uint64_t>(value) ^ sign ^ reversal;
    } else {
      const double wide = value;
      const auto bits = std::bit_cast<std::uint64_t>(wide);
      return (bits ^ (bits >= sign ? all : sign) ^ reversal) | (wide != wide ? all : 0);
    }
  }
};

/// Which accumulator a reduction uses. A complex cell is two numbers.
struct Method {
  enum Number { float32, float64, int32, int64 };

  ReduceOp op = ReduceOp::sum;
  Number number = float64;
};

template <class T, class Use>
auto with_accumulator_of(ReduceOp op, const Use& use) {
  if (op == ReduceOp::min) return use(Extreme<T, ReduceOp::min>());
  if (op == ReduceOp::max) return use(Extreme<T, ReduceOp::max>());
  return use(std::conditional_t<std::is_integral_v<T>, IntegerSum<T>, RealSum<T>>());
}

/// Calls `use` with an accumulator of that method.
template <class Use>
auto with_accumulator(Method method, const Use& use) {
  if (method.number == Method::float32) return with_accumulator_of<float>(method.op, use);
  if (method.number == Method::float64) return with_accumulator_of<double>(method.op, use);
  if (method.number == Method::int32) return with_accumulator_of<std::int32_t>(method.op, use);
  return with_accumulator_of<std::int64_t>(method.op, use);
}

}  // namespace gridloom::kernels::reduction
