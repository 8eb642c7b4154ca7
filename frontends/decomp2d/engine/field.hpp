// The program's arrays, which may be strided.
#pragma once

#include <ISO_Fortran_binding.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include <gridloom/box.hpp>
#include <gridloom/field.hpp>

namespace gridloom::decomp2d {

struct Element {
  std::int64_t real_bytes = 0;
  bool is_complex = false;

  [[nodiscard]] std::int64_t bytes() const { return real_bytes * (is_complex ? 2 : 1); }
};

/// A view of an array of rank 3.
struct Field {
  /// `argument` is its name in messages.
  Field(const char* argument, const CFI_cdesc_t& descriptor);
  /// Contiguous.
  Field(std::byte* start, const Extents& extents, Element type);

  /// `extents` cells, from `first` on, that lie `step` apart.
  [[nodiscard]] Field section(const Extents& first, const Extents& extents,
                              const Extents& step = {1, 1, 1}) const;

  [[nodiscard]] std::int64_t cells() const { return shape[0] * shape[1] * shape[2]; }
  [[nodiscard]] bool is_contiguous() const;
  /// All empty shapes are alike.
  [[nodiscard]] bool has_shape_of(const Box& box) const;

  const char* name = "";
  std::byte* address;
  Extents shape;
  Extents strides;  ///< In bytes.
  Element element;
};

/// The two have one shape. Real numbers are converted if their precisions differ.
void copy(const Field& from, const Field& to);

/// A field as plans take it: the field itself if it is contiguous and of that type, or else memory
/// that stands in for it.
class Contiguous {
 public:
  Contiguous(const Field& field, Element element);
  explicit Contiguous(const Field& field) : Contiguous(field, field.element) {}

  /// With the field's values.
  [[nodiscard]] detail::Field input() const;
  /// After it has been written, `store` gives the field its values.
  [[nodiscard]] detail::Field output() const;
  void store() const;

 private:
  Field field_;
  std::unique_ptr<std::byte[]> memory_;
  Field contiguous_;
};

}  // namespace gridloom::decomp2d
