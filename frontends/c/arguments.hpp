// Checks the pointers, numbers and structs that come from C.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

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

/// GRIDLOOM_ZERO is off.
inline std::optional<bool> to_optional_switch(int value) {
  if (value == 0) return std::nullopt;
  return value > 0;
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

/// A struct's size in release 0.1, which is the only shorter one that there has been.
template <class Struct>
inline constexpr std::size_t first_size = sizeof(Struct);
template <>
inline constexpr std::size_t first_size<gridloom_context_options> =
    offsetof(gridloom_context_options, mpi_buffers);
template <>
inline constexpr std::size_t first_size<gridloom_halo_options> = offsetof(gridloom_halo_options,
                                                                          width);

/// Returns the size that `theirs` opens with, unless no header can have given it.
template <class Struct>
std::size_t check_size(const char* name, const Struct* theirs) {
  constexpr std::size_t beyond_belief = 4096;
  const std::size_t size = required(name, theirs).size;
  const bool is_later =
      size > sizeof(Struct) && size % alignof(Struct) == 0 && size <= beyond_belief;
  const bool is_first = size == first_size<Struct>;
  if (size != sizeof(Struct) && !is_first && !is_later) {
    refuse("{}->size = {} must be the size of the struct, {}{}", name, size, sizeof(Struct),
           size == sizeof(void*) ? ", and not of a pointer to it" : "");
  }
  return size;
}

GRIDLOOM_API void read_struct(const char* name, std::span<const std::byte> theirs,
                              std::span<std::byte> ours);
GRIDLOOM_API void write_struct(std::span<std::byte> theirs, std::span<const std::byte> ours);

/// What the caller's struct lacks is 0.
template <class Struct>
Struct read(const char* name, const Struct* theirs) {
  Struct ours{};
  if (theirs == nullptr) return ours;
  read_struct(name, {reinterpret_cast<const std::byte*>(theirs), check_size(name, theirs)},
              std::as_writable_bytes(std::span(&ours, 1)));
  return ours;
}

/// For an array of the caller's structs, which lie as far apart as the first one's size says.
template <class Struct>
std::vector<Struct> read_list(const char* name, const Struct* theirs, int count) {
  const std::size_t size = check_size(name, theirs);
  std::vector<Struct> ours;
  for (int i = 0; i < count; ++i) {
    const auto* const one =
        reinterpret_cast<const Struct*>(reinterpret_cast<const std::byte*>(theirs) + i * size);
    if (one->size != size) refuse("{}[{}].size = {} must be {}", name, i, one->size, size);
    ours.push_back(read(name, one));
  }
  return ours;
}

/// Keeps the caller's size, and zeroes the fields that the library does not have.
template <class Struct>
void write(const char* name, Struct* theirs, Struct ours) {
  ours.size = check_size(name, theirs);
  write_struct({reinterpret_cast<std::byte*>(theirs), ours.size},
               std::as_bytes(std::span(&ours, 1)));
}

}  // namespace gridloom::c
