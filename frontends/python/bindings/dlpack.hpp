// What DLPack's capsules hold, which nanobind keeps to itself, and the element types that cross it.
#pragma once

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gridloom::python::dlpack {

using Code = nanobind::dlpack::dtype_code;
using Device = nanobind::dlpack::device;
using Tensor = nanobind::dlpack::dltensor;
using Type = nanobind::dlpack::dtype;

constexpr Type scalar(Code code, std::uint8_t bits) {
  return {static_cast<std::uint8_t>(code), bits, 1};
}
constexpr std::int64_t bytes_of(Type type) { return type.bits / 8; }
constexpr bool is_complex(Type type) { return static_cast<Code>(type.code) == Code::Complex; }

/// What a capsule named "dltensor" holds.
struct Managed {
  Tensor tensor;
  void* manager;
  void (*deleter)(Managed*);
};

/// What a capsule named "dltensor_versioned" holds.
struct Versioned {
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t copied = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

struct NamedType {
  std::string_view name;
  Type type;
};

/// In the order of `ElementType`, and then what a file cannot hold.
inline constexpr auto types = std::to_array<NamedType>({
    {"bool", scalar(Code::Bool, 8)},
    {"int8", scalar(Code::Int, 8)},
    {"int16", scalar(Code::Int, 16)},
    {"int32", scalar(Code::Int, 32)},
    {"int64", scalar(Code::Int, 64)},
    {"uint8", scalar(Code::UInt, 8)},
    {"uint16", scalar(Code::UInt, 16)},
    {"uint32", scalar(Code::UInt, 32)},
    {"uint64", scalar(Code::UInt, 64)},
    {"float16", scalar(Code::Float, 16)},
    {"float32", scalar(Code::Float, 32)},
    {"float64", scalar(Code::Float, 64)},
    {"complex64", scalar(Code::Complex, 64)},
    {"complex128", scalar(Code::Complex, 128)},
    {"bfloat16", scalar(Code::Bfloat, 16)},
});

inline const NamedType& find_type(const std::string& name) {
  const auto* found = std::ranges::find(types, name, &NamedType::name);
  if (found == types.end()) throw std::invalid_argument("dtype " + name + " is not supported");
  return *found;
}

inline std::string name_of(Type type) {
  const auto* found = std::ranges::find(types, type, &NamedType::type);
  if (found != types.end()) return std::string(found->name);
  return "DLPack code " + std::to_string(type.code) + " of " + std::to_string(type.bits) + " bits";
}

}  // namespace gridloom::python::dlpack
