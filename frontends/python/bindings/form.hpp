// Checks arrays against their layout.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "common.hpp"
#include "dlpack.hpp"

namespace gridloom::python {

/// A look into a capsule. The capsule is not consumed: it goes on keeping its array alive.
struct Peek {
  explicit Peek(nb::handle capsule);

  dlpack::Tensor* tensor;
  std::uint64_t flags = 0;
};

/// The shape of this rank's array: the owned cells and the ghosts. Padding shows only in strides.
Extents local_shape(const Layout& layout);

/// What an array must be like to hold a layout.
class Form {
 public:
  Form(const Layout& layout, const std::string& dtype, int gpu);

  /// The memory in a capsule, with its size in elements. Throws `std::invalid_argument`, with a
  /// message that goes on from the array's name.
  [[nodiscard]] std::span<std::byte> admit(nb::handle capsule, bool is_written) const;

  /// Whether it has the dtype, the shape and the device, so that a copy of it could be admitted.
  [[nodiscard]] bool matches(nb::handle capsule) const;
  /// Whether the memory of one that matches can be used where it lies.
  [[nodiscard]] bool is_usable(nb::handle capsule, bool is_written) const;

 private:
  // Both are empty if nothing is wrong.
  [[nodiscard]] std::string why_unmatched(const dlpack::Tensor& tensor) const;
  [[nodiscard]] std::string why_unusable(const Peek& array, bool is_written) const;

  Extents shape_;
  Extents strides_;
  std::size_t size_;
  dlpack::Type type_;
  int gpu_;
};

}  // namespace gridloom::python
