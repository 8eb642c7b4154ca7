// The structures of DLPack 1, and the element types that cross it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gridloom::python::dlpack {

enum DeviceType : std::int32_t {
  cpu = 1,
  cuda = 2,
  cuda_host = 3,
  rocm = 10,
  rocm_host = 11,
  cuda_managed = 13,
};

struct Device {
  DeviceType type;
  std::int32_t id;
};

struct Type {
  enum Code : std::uint8_t {
    integer = 0,
    natural = 1,
    real = 2,
    brain = 4,
    complex = 5,
    truth = 6
  };

  Code code;
  std::uint8_t bits;
  std::uint16_t lanes = 1;

  [[nodiscard]] std::int64_t bytes() const { return bits / 8; }
  friend bool operator==(Type, Type) = default;
};

struct Tensor {
  void* data;
  Device device;
  std::int32_t axes;
  Type type;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In elements. Null means C order.
  std::uint64_t byte_offset;
};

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
    {"bool", {Type::truth, 8}},
    {"int8", {Type::integer, 8}},
    {"int16", {Type::integer, 16}},
    {"int32", {Type::integer, 32}},
    {"int64", {Type::integer, 64}},
    {"uint8", {Type::natural, 8}},
    {"uint16", {Type::natural, 16}},
    {"uint32", {Type::natural, 32}},
    {"uint64", {Type::natural, 64}},
    {"float16", {Type::real, 16}},
    {"float32", {Type::real, 32}},
    {"float64", {Type::real, 64}},
    {"complex64", {Type::complex, 64}},
    {"complex128", {Type::complex, 128}},
    {"bfloat16", {Type::brain, 16}},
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
