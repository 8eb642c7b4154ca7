// From Gridloom's arrays and layouts to kernels.
#pragma once

#include <complex>
#include <vector>

#include <gridloom/gridloom.hpp>

#include "common/kernel.hpp"

namespace example {

namespace gl = gridloom;

inline Triple in_memory_order(const gl::Extents& by_axis, const gl::Layout& layout) {
  const gl::Order& order = layout.order();
  return {by_axis[order[0]], by_axis[order[1]], by_axis[order[2]]};
}

/// The count of a kernel that is called for each owned cell.
inline Triple cells_of(const gl::Layout& layout) {
  return in_memory_order(layout.box().extents(), layout);
}

/// The count of a kernel that is called for the first cell of each line along `axis`.
inline Triple lines_of(const gl::Layout& layout, int axis) {
  gl::Extents lines = layout.box().extents();
  lines[axis] = layout.box().empty() ? 0 : 1;
  return in_memory_order(lines, layout);
}

/// A core solves one line at a time and wants it contiguous. A GPU solves a line in each thread and
/// wants neighbouring threads to touch neighbouring memory.
inline gl::Order order_for_lines(int axis, gl::Memory memory) {
  const int next = (axis + 1) % 3;
  const int last = (axis + 2) % 3;
  return memory == gl::Memory::host ? gl::Order{axis, next, last} : gl::Order{next, last, axis};
}

inline Field<double> field_of(gl::Array<double>& values, const gl::Layout& layout) {
  return {values.data() + layout.origin(), in_memory_order(layout.strides(), layout)};
}

inline Field<Complex> field_of(gl::Array<std::complex<double>>& values, const gl::Layout& layout) {
  return {reinterpret_cast<Complex*>(values.data()) + layout.origin(),
          in_memory_order(layout.strides(), layout)};
}

/// Sets each owned cell to `value(cell)`, which runs on the host, and all else to zero.
template <class Value>
void fill(gl::Array<double>& values, const gl::Layout& layout, const Value& value) {
  std::vector<double> host(layout.size());
  gl::for_each_cell(layout.box(), [&](const gl::Extents& g) { host[layout.index(g)] = value(g); });
  values.copy_from(host);
}

/// Runs one of the kernels in `Kernel`, where the context's memory is.
template <class Kernel, class Body>
void run(const gl::Context& context, const Body& body) {
  context.memory() == gl::Memory::host ? run_on_cpu(body) : Gpu<Kernel>::run(body);
}

}  // namespace example
