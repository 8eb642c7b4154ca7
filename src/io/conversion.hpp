// Turns elements of one type into another, as NumPy's casting="same_kind" does.
#pragma once

#include <cstddef>
#include <span>

#include "io/elements.hpp"

namespace gridloom::io {

/// Refuses a pair that would drop fractions or imaginary parts, and float16 as a target.
void check_conversion(const Element& from, const Element& to);

/// Whether `convert` may refuse a value.
bool may_overflow(const Element& from, const Element& to);

/// Fills `out`. Rounds to the nearest, and refuses an integer that does not fit.
void convert(const std::byte* in, const Element& from, std::span<std::byte> out, const Element& to);

}  // namespace gridloom::io
