// The element types that files hold.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include <gridloom/io.hpp>

namespace gridloom::io {

struct Element {
  ElementType type;
  const char* name;
  char kind;  ///< NumPy's letter.
  int bytes;
  /// NumPy's other names for it on a 64-bit Linux, between spaces.
  std::string_view aliases;
};

inline constexpr std::array<Element, 14> elements{{
    {ElementType::boolean, "bool", 'b', 1, " ? bool_ bool8 "},
    {ElementType::int8, "int8", 'i', 1, " b byte "},
    {ElementType::int16, "int16", 'i', 2, " h short "},
    {ElementType::int32, "int32", 'i', 4, " i intc "},
    {ElementType::int64, "int64", 'i', 8, " l n p q int int_ intp long longlong "},
    {ElementType::uint8, "uint8", 'u', 1, " B ubyte "},
    {ElementType::uint16, "uint16", 'u', 2, " H ushort "},
    {ElementType::uint32, "uint32", 'u', 4, " I uintc "},
    {ElementType::uint64, "uint64", 'u', 8, " L N P Q uint uintp ulong ulonglong "},
    {ElementType::float16, "float16", 'f', 2, " e half "},
    {ElementType::float32, "float32", 'f', 4, " f single "},
    {ElementType::float64, "float64", 'f', 8, " d double float float_ "},
    {ElementType::complex64, "complex64", 'c', 8, " F csingle singlecomplex "},
    {ElementType::complex128, "complex128", 'c', 16, " D cdouble cfloat complex complex_ "},
}};

/// The element that NumPy takes `name` for, such as "f8", "d" or "float64", or else null.
const Element* find_element(std::string_view name);

/// Refuses a value that is none of the enumerators.
const Element& element_of(ElementType type);

/// Turns whole elements as a file has them into values of this machine.
void decode(std::span<std::byte> data, const Element& element, bool swapped);

}  // namespace gridloom::io
