#include "io/conversion.hpp"

#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "support/fail.hpp"

namespace gridloom::io {
namespace {

/// Each kind holds the values of those before it.
int breadth(const Element& element) {
  return element.kind == 'b' ? 0 : element.kind == 'f' ? 2 : element.kind == 'c' ? 3 : 1;
}

struct Half {
  std::uint16_t bits;
};

float value_of(Half half) {
  using Limits = std::numeric_limits<float>;
  const int exponent = half.bits >> 10U & 0x1FU;
  const auto fraction = static_cast<float>(half.bits & 0x3FFU);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1F) size = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
  return half.bits >> 15U != 0 ? -size : size;
}

template <class T>
T value_of(T number) {
  return number;
}

/// Calls `visit` with a number of that type.
template <class Visit>
void with_type(ElementType type, const Visit& visit) {
  switch (type) {
    using enum ElementType;
    case int8:
      return visit(std::int8_t{});
    case int16:
      return visit(std::int16_t{});
    case int32:
      return visit(std::int32_t{});
    case int64:
      return visit(std::int64_t{});
    case boolean:
    case uint8:
      return visit(std::uint8_t{});
    case uint16:
      return visit(std::uint16_t{});
    case uint32:
      return visit(std::uint32_t{});
    case uint64:
      return visit(std::uint64_t{});
    case float16:
      return visit(Half{});
    case float32:
      return visit(float{});
    case float64:
      return visit(double{});
    case complex64:
      return visit(std::complex<float>{});
    case complex128:
      return visit(std::complex<double>{});
  }
}

template <class From, class To>
void convert_as(const std::byte* in, std::span<std::byte> out, const Element& to) {
  using Value = decltype(value_of(From{}));
  constexpr bool is_integer = std::is_integral_v<To>;
  if constexpr (is_integer ? std::is_integral_v<Value>
                           : !std::is_same_v<To, Half> && std::is_constructible_v<To, Value>) {
    for (std::size_t i = 0; i < out.size() / sizeof(To); ++i) {
      From stored;
      std::memcpy(&stored, in + i * sizeof stored, sizeof stored);
      if constexpr (is_integer) {
        if (!std::in_range<To>(stored)) refuse("it holds {}, which is no {}", +stored, to.name);
      }
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here.
      const auto value = static_cast<To>(value_of(stored));
      std::memcpy(&out[i * sizeof value], &value, sizeof value);
    }
  }
}

}  // namespace

void check_conversion(const Element& from, const Element& to) {
  if (breadth(from) > breadth(to)) {
    refuse("the file holds {}, but the span holds {}, which cannot keep its values", from.name,
           to.name);
  }
  if (to.type == ElementType::float16) {
    refuse("the file holds {}, but the span holds float16, to which nothing converts", from.name);
  }
}

bool may_overflow(const Element& from, const Element& to) {
  if (breadth(from) != 1 || breadth(to) != 1 || from.type == to.type) return false;
  return from.bytes >= to.bytes || (from.kind == 'i' && to.kind == 'u');
}

void convert(const std::byte* in, const Element& from, std::span<std::byte> out,
             const Element& to) {
  with_type(from.type, [&]<class From>(From) {
    with_type(to.type, [&]<class To>(To) { convert_as<From, To>(in, out, to); });
  });
}

}  // namespace gridloom::io
