// The Fortran module's checks that the library would see the same cells in an array as the program
// does. A failed check objects, so that the next C call fails. These are not for other callers.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gridloom_descriptor.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>

#include <gridloom/axes.hpp>

#include "array.hpp"
#include "handles.hpp"

using namespace gridloom;
using namespace gridloom::c;

/// What a plan expects on one side.
struct Outline {
  gridloom_layout_info layout;
  std::int64_t element_bytes;
  int category;
};

namespace {

using Field = gridloom_fortran_array;
using Shape = std::span<const std::int64_t>;

Shape shape_of(const Field& field) { return {field.shape, field.shape + field.rank}; }

/// By dimension in memory, with ghosts and padding.
Extents stored_extents(const gridloom_layout_info& layout) {
  Extents stored;
  for (const int a : std::span(layout.order, layout.axes)) {
    stored.push_back(layout.hi[a] - layout.lo[a] + 2 * layout.halo[a] + layout.padding[a]);
  }
  return stored;
}

/// Dimensions of extent 1 move no cell, so they do not count. An assumed size is taken on trust.
bool has_shape(const Field& field, Shape wanted) {
  const Shape given = shape_of(field);
  if (field.count == INT64_MAX) {
    return given.size() == wanted.size() &&
           std::equal(given.begin(), given.end() - 1, wanted.begin());
  }
  auto next = wanted.begin();
  const auto skip_ones = [&] {
    while (next != wanted.end() && *next == 1) ++next;
  };
  for (const std::int64_t extent : given) {
    skip_ones();
    if (extent != 1 && (next == wanted.end() || *next++ != extent)) return false;
  }
  skip_ones();
  return next == wanted.end();
}

bool stores_alike(const gridloom_layout_info& a, const gridloom_layout_info& b) {
  using std::ranges::equal;
  return a.axes == b.axes && equal(a.extents, b.extents) && equal(a.lo, b.lo) &&
         equal(a.hi, b.hi) && equal(a.order, b.order) && equal(a.halo, b.halo) &&
         equal(a.padding, b.padding);
}

bool has_layout(const LibraryArray& array, const gridloom_layout_info& layout) {
  return std::ranges::any_of(array.layouts,
                             [&](const auto& known) { return stores_alike(known, layout); });
}

void add_layout(const void* address, const gridloom_layout_info& layout) {
  LibraryArray* const array = find_array(address);
  if (array == nullptr || array->layouts.empty() || has_layout(*array, layout)) return;
  array->layouts.push_back(layout);
}

std::string text_of(const gridloom_layout_info& layout) {
  const auto listed = [&](const auto* values, int shift) {
    Extents all;
    for (int a = 0; a < layout.axes; ++a) all.push_back(values[a] + shift);
    return fmt::format("[{}]", fmt::join(all, ", "));
  };
  return fmt::format("cells {} to {} of {}, order {}, halo {}, padding {}", listed(layout.lo, 1),
                     listed(layout.hi, 0), listed(layout.extents, 0), listed(layout.order, 1),
                     listed(layout.halo, 0), listed(layout.padding, 0));
}

void require_contiguous(const char* name, const Field& field) {
  if (field.rank < 0) {
    refuse(
        "{} is described in another compiler's way: compile gridloom_descriptor.c with the "
        "ISO_Fortran_binding.h of yours, and link it",
        name);
  }
  if (!gridloom_fortran_is_contiguous(&field)) refuse("{} is not contiguous", name);
}

void require_type(const char* name, const Field& field, std::int64_t element_bytes, int category) {
  constexpr std::array types{"of another type", "integer", "real", "complex", "of a derived type"};
  if (field.element_bytes != element_bytes) {
    refuse("{} has elements of {} bytes, not {}", name, field.element_bytes, element_bytes);
  }
  if (field.category != category) {
    refuse("{} is {}, and must be {}", name, types.at(field.category), types.at(category));
  }
}

void require_shape(const char* name, const Field& field, Shape wanted, const char* owner) {
  if (field.rank <= 1 || has_shape(field, wanted)) return;
  const Shape known = shape_of(field).first(field.rank - (field.count == INT64_MAX ? 1 : 0));
  refuse(
      "{} has shape [{}{}], but {} has [{}]. Pass a section of that shape, or an array of rank 1",
      name, fmt::join(known, ", "), std::ssize(known) < field.rank ? ", *" : "", owner,
      fmt::join(wanted, ", "));
}

/// An array that the program has given a new shape is no longer the one that was allocated.
void require_made_for(const char* name, const Field& field, const gridloom_layout_info& wanted) {
  const LibraryArray* const array = find_array(field.address);
  if (array == nullptr || array->layouts.empty() || has_layout(*array, wanted)) return;
  const Extents allocated = stored_extents(array->layouts.front());
  if (!std::ranges::equal(shape_of(field), allocated)) return;
  refuse(
      "{} was allocated for another layout ({}) than this ({}). To reuse its memory, take a "
      "gridloom_view of it",
      name, text_of(array->layouts.front()), text_of(wanted));
}

template <class Check>
void object_unless(const Check& check) noexcept {
  try {
    check();
  } catch (const std::exception& error) {
    object(error.what());
  }
}

}  // namespace

extern "C" {

/// An array of rank 1 is plain memory, whose size the C call checks. Any other has the layout's
/// shape, unless it is both the input and the output, and so cannot have the shapes of both.
GRIDLOOM_C_API void gridloom_fortran_require_fit(const char* name, const Field* field,
                                                 const Outline* wanted, int is_both) {
  object_unless([&] {
    const gridloom_layout_info& layout = wanted->layout;
    require_contiguous(name, *field);
    require_type(name, *field, wanted->element_bytes, wanted->category);
    if (layout.count == 0) return;
    if (is_both != 0 && field->rank == layout.axes) {
      add_layout(field->address, layout);
      return;
    }
    const Extents stored = stored_extents(layout);
    require_shape(name, *field, {stored.begin(), stored.end()}, "its layout");
    require_made_for(name, *field, layout);
  });
}

/// For a copy between `array`, which the C call looks up, and `host`.
GRIDLOOM_C_API void gridloom_fortran_require_alike(const Field* array, const Field* host) {
  object_unless([&] {
    require_contiguous("array", *array);
    require_contiguous("host", *host);
    require_type("host", *host, array->element_bytes, array->category);
    if (host->count != array->count) {
      refuse("host has {} elements, but array has {}", host->count, array->count);
    }
    if (array->rank > 1 && array->count > 0)
      require_shape("host", *host, shape_of(*array), "array");
    const LibraryArray* const whole = find_array(array->address);
    if (whole != nullptr && whole->element_bytes != array->element_bytes) {
      refuse("array is a view of another type than was allocated");
    }
  });
}

/// For a pointer that is to get the bounds of `layout`.
GRIDLOOM_C_API void gridloom_fortran_require_layout(const gridloom_layout* layout, int dimensions) {
  object_unless([&] {
    if (layout == nullptr) refuse("layout has not been created");
    const int axes = object_of("layout", layout).axes();
    if (axes != dimensions) {
      refuse("the pointer has {} dimensions, but the layout has {} axes", dimensions, axes);
    }
  });
}

/// Notes that the array at `address` was allocated for `layout`.
GRIDLOOM_C_API void gridloom_fortran_set_layout(const void* address,
                                                const gridloom_layout_info* layout) {
  LibraryArray* const array = find_array(address);
  if (array != nullptr) object_unless([&] { array->layouts = {*layout}; });
}

/// Checks that `memory` can be viewed as `layout`, and notes that it is.
GRIDLOOM_C_API gridloom_status gridloom_fortran_view(const Field* memory,
                                                     const gridloom_layout_info* layout,
                                                     int64_t element_bytes) {
  return local("gridloom_view", [&] {
    require_contiguous("memory", *memory);
    const std::int64_t needed = layout->count * element_bytes;
    if (memory->count != INT64_MAX && memory->count * memory->element_bytes < needed) {
      refuse("memory has {} bytes, but the layout needs {}", memory->count * memory->element_bytes,
             needed);
    }
    add_layout(memory->address, *layout);
  });
}
}
