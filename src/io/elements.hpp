// The element types that files hold.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include <gridloom/io.hpp>

namespace gridloom::io {

struct Element {
  ElementType type;
  const char* name;
  char kind;  ///< NumPy's letter.
  int bytes;
};

inline constexpr std::array<Element, 14> elements{{
    {ElementType::boolean, "bool", 'b', 1},
    {ElementType::int8, "int8", 'i', 1},
    {ElementType::int16, "int16", 'i', 2},
    {ElementType::int32, "int32", 'i', 4},
    {ElementType::int64, "int64", 'i', 8},
    {ElementType::uint8, "uint8", 'u', 1},
    {ElementType::uint16, "uint16", 'u', 2},
    {ElementType::uint32, "uint32", 'u', 4},
    {ElementType::uint64, "uint64", 'u', 8},
    {ElementType::float16, "float16", 'f', 2},
    {ElementType::float32, "float32", 'f', 4},
    {ElementType::float64, "float64", 'f', 8},
    {ElementType::complex64, "complex64", 'c', 8},
    {ElementType::complex128, "complex128", 'c', 16},
}};

/// Refuses a value that is none of the enumerators.
const Element& element_of(ElementType type);

/// Turns whole elements as a file has them into values of this machine.
void decode(std::span<std::byte> data, const Element& element, bool swapped);

}  // namespace gridloom::io
