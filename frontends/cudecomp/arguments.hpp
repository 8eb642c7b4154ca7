// The arguments that several functions take, checked.
#pragma once

#include <cudecomp.h>
#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include <gridloom/error.hpp>

namespace gridloom::cudecomp {

using Config = cudecompGridDescConfig_t;
using AutotuneOptions = cudecompGridDescAutotuneOptions_t;
using Triple = std::array<std::int32_t, 3>;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::invalid_argument, fmt::format(format, std::forward<Args>(args)...));
}

inline std::string listed(std::span<const std::int32_t> values) {
  return fmt::format("({})", fmt::join(values, ", "));
}

template <class T>
T* required(const char* name, T* pointer) {
  if (pointer == nullptr) refuse("{} is null", name);
  return pointer;
}

/// The message suits Fortran too, which has already taken one off.
inline int checked_axis(const char* name, std::int32_t axis) {
  if (axis < 0 || axis > 2) refuse("{} = {}, counted from 0, must be 0, 1 or 2", name, axis);
  return axis;
}

/// Halo extents or padding, where null means none.
inline Triple widths(const char* name, const std::int32_t* given) {
  if (given == nullptr) return {};
  const Triple all{given[0], given[1], given[2]};
  for (const std::int32_t width : all) {
    if (width < 0) refuse("{} = {} must not be negative", name, listed(all));
  }
  return all;
}

inline std::int64_t element_bytes(cudecompDataType_t dtype) {
  if (dtype == CUDECOMP_FLOAT) return 4;
  if (dtype == CUDECOMP_DOUBLE || dtype == CUDECOMP_FLOAT_COMPLEX) return 8;
  if (dtype == CUDECOMP_DOUBLE_COMPLEX) return 16;
  refuse("dtype = {} is not a cudecompDataType_t", static_cast<int>(dtype));
}

/// What surrounds a pencil's owned cells in memory.
struct Margins {
  Triple halo{};
  Triple padding{};

  friend bool operator==(const Margins&, const Margins&) = default;
};

/// The four transposes, in the order of the options' lists.
enum Direction { x_to_y, y_to_z, z_to_y, y_to_x };

struct AxisPair {
  int from;
  int to;
};

inline constexpr std::array<AxisPair, 4> transposes{{{0, 1}, {1, 2}, {2, 1}, {1, 0}}};

}  // namespace gridloom::cudecomp
