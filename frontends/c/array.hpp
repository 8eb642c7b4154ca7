// In C an array is its address, so the allocations are kept in a table.
#pragma once

#include <cstdint>
#include <vector>

#include <gridloom/gridloom.h>
#include <gridloom/array.hpp>

namespace gridloom::c {

struct LibraryArray {
  detail::Allocation allocation;
  std::int64_t count;
  std::int64_t element_bytes;
  /// If Fortran allocated it for a layout: that one, and then those that it has been viewed as.
  std::vector<gridloom_layout_info> layouts{};
};

/// Null unless an array from `gridloom_allocate` starts at `address`.
LibraryArray* find_array(const void* address);

}  // namespace gridloom::c
