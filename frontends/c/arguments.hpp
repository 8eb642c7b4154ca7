// Checks the pointers, numbers and structs that come from C.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <gridloom/axes.hpp>
#include <gridloom/export.hpp>

#include "boundary.hpp"

namespace gridloom::c {

template <class T>
T& required(const char* name, T* pointer) {
  if (pointer == nullptr) refuse("{} is null", name);
  return *pointer;
}

/// Checks where a new handle will go, and leaves null there in case the call fails.
template <class T>
void prepare(const char* name, T** result) {
  required(name, result) = nullptr;
}

inline void require_at_least(const char* name, std::int64_t value, std::int64_t least) {
  if (value < least) refuse("{} = {} must be at least {}", name, value, least);
}

inline void require_between(const char* name, int value, int least, int most) {
  if (value < least || value > most) {
    refuse("{} = {} must be from {} to {}", name, value, least, most);
  }
}

/// The C constants run from `first` in the order of the C++ enum, which ends with `last`.
template <class Enum>
Enum to_enum(const char* name, int value, Enum last, int first = 0) {
  require_between(name, value, first, first + static_cast<int>(last));
  return static_cast<Enum>(value - first);
}

/// For the constants that start at 1, so that 0 leaves the option out.
template <class Enum>
std::optional<Enum> to_optional_enum(const char* name, int value, Enum last) {
  if (value == 0) return std::nullopt;
  return to_enum(name, value, last, 1);
}

template <class Enum>
int from_optional_enum(std::optional<Enum> value) {
  return value ? static_cast<int>(*value) + 1 : 0;
}

template <class Number>
std::optional<Number> to_optional(Number value) {
  if (value == 0) return std::nullopt;
  return value == Number{GRIDLOOM_ZERO} ? 0 : value;
}

inline Extents to_extents(const char* name, const std::int64_t* values, int axes) {
  require_between("axes", axes, 1, max_axes);
  return std::span(&required(name, values), axes);
}

/// Empty, which asks for the default, if all values are 0.
template <class T>
AxisList<T> to_list(const T* values, int count) {
  if (std::count(values, values + count, 0) == count) return {};
  return std::span(values, count);
}

/// The axes for which `skip` is not set.
inline AxisList<int> unskipped(const int* skip, int axes) {
  AxisList<int> kept;
  for (int a = 0; a < axes; ++a) {
    if (skip[a] == 0) kept.push_back(a);
  }
  if (kept.empty()) refuse("skip leaves none of the {} axes", axes);
  return kept;
}

// The caller's struct may be shorter or longer than the library's, so only these touch it. Structs
// have no padding, and grow only at the end.

/// The size that a struct opens with.
GRIDLOOM_API std::size_t stated_size(const char* name, const void* theirs);
GRIDLOOM_API void read_struct(const char* name, const void* theirs, std::span<std::byte> ours);
GRIDLOOM_API void write_struct(const char* name, void* theirs, std::span<const std::byte> ours);

/// What the caller's struct lacks is 0.
template <class Struct>
Struct read(const char* name, const Struct* theirs) {
  Struct ours{};
  if (theirs != nullptr) read_struct(name, theirs, std::as_writable_bytes(std::span(&ours, 1)));
  return ours;
}

/// Keeps the caller's size, and zeroes the fields that the library does not have.
template <class Struct>
void write(const char* name, Struct* theirs, const Struct& ours) {
  write_struct(name, theirs, std::as_bytes(std::span(&ours, 1)));
}

}  // namespace gridloom::c
