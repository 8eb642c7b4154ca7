#include "field.hpp"

#include <algorithm>
#include <complex>
#include <cstring>

namespace gridloom::decomp2d {
namespace {

/// Calls `copy_row(from, to)` with the start of each row along x.
template <class CopyRow>
void for_each_row(const Field& from, const Field& to, const CopyRow& copy_row) {
  for (std::int64_t k = 0; k < from.shape[2]; ++k) {
    for (std::int64_t j = 0; j < from.shape[1]; ++j) {
      copy_row(from.address + j * from.strides[1] + k * from.strides[2],
               to.address + j * to.strides[1] + k * to.strides[2]);
    }
  }
}

template <class From, class To = From>
void copy_cells(const Field& from, const Field& to) {
  for_each_row(from, to, [&](const std::byte* source, std::byte* target) {
    for (std::int64_t i = 0; i < from.shape[0]; ++i) {
      *reinterpret_cast<To*>(target + i * to.strides[0]) =
          static_cast<To>(*reinterpret_cast<const From*>(source + i * from.strides[0]));
    }
  });
}

}  // namespace

Field::Field(const char* argument, const CFI_cdesc_t& descriptor)
    : name(argument), address(static_cast<std::byte*>(descriptor.base_addr)) {
  element.is_complex =
      descriptor.type == CFI_type_float_Complex || descriptor.type == CFI_type_double_Complex;
  element.real_bytes =
      static_cast<std::int64_t>(descriptor.elem_len) / (element.is_complex ? 2 : 1);
  for (int axis = 0; axis < 3; ++axis) {
    shape.push_back(std::max<std::int64_t>(descriptor.dim[axis].extent, 0));
    strides.push_back(descriptor.dim[axis].sm);
  }
}

Field::Field(std::byte* start, const Extents& extents, Element type)
    : address(start),
      shape(extents),
      strides{type.bytes(), type.bytes() * extents[0], type.bytes() * extents[0] * extents[1]},
      element(type) {}

Field Field::section(const Extents& first, const Extents& extents, const Extents& step) const {
  Field part = *this;
  part.shape = extents;
  if (part.cells() == 0) return part;
  for (int axis = 0; axis < 3; ++axis) {
    part.address += first[axis] * strides[axis];
    part.strides[axis] *= step[axis];
  }
  return part;
}

bool Field::is_contiguous() const {
  std::int64_t stride = element.bytes();
  for (int axis = 0; axis < 3; ++axis) {
    if (shape[axis] > 1 && strides[axis] != stride) return false;
    stride *= shape[axis];
  }
  return true;
}

bool Field::has_shape_of(const Box& box) const {
  return box.empty() ? cells() == 0 : shape == box.extents();
}

void copy(const Field& from, const Field& to) {
  const std::int64_t bytes = from.element.bytes();
  if (from.cells() == 0) return;
  if (bytes != to.element.bytes()) {
    bytes == sizeof(float) ? copy_cells<float, double>(from, to)
                           : copy_cells<double, float>(from, to);
  } else if (from.is_contiguous() && to.is_contiguous()) {
    std::memmove(to.address, from.address, from.cells() * bytes);
  } else if (from.strides[0] == bytes && to.strides[0] == bytes) {
    for_each_row(from, to, [&](const std::byte* source, std::byte* target) {
      std::memmove(target, source, from.shape[0] * bytes);
    });
  } else if (from.element.is_complex) {
    bytes == sizeof(std::complex<float>) ? copy_cells<std::complex<float>>(from, to)
                                         : copy_cells<std::complex<double>>(from, to);
  } else {
    bytes == sizeof(float) ? copy_cells<float>(from, to) : copy_cells<double>(from, to);
  }
}

Contiguous::Contiguous(const Field& field, Element element) : field_(field), contiguous_(field) {
  if (field.is_contiguous() && element.bytes() == field.element.bytes()) return;
  memory_ = std::make_unique_for_overwrite<std::byte[]>(field.cells() * element.bytes());
  contiguous_ = Field(memory_.get(), field.shape, element);
}

detail::Field Contiguous::input() const {
  if (memory_) copy(field_, contiguous_);
  return output();
}

detail::Field Contiguous::output() const {
  return {contiguous_.address, static_cast<std::size_t>(contiguous_.cells())};
}

void Contiguous::store() const {
  if (memory_) copy(contiguous_, field_);
}

}  // namespace gridloom::decomp2d
