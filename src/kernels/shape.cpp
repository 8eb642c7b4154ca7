#include "kernels/shape.hpp"

#include <utility>

namespace gridloom::kernels {

Loops reduce(const Shape& shape) {
  const std::int64_t element = shape.element_bytes;
  Loops loops{.run_bytes = element,
              .depth = shape.extents.size(),
              .from_offset = shape.from.offset * element,
              .to_offset = shape.to.offset * element};
  for (int a = 0; a < loops.depth; ++a) {
    loops.loops[a] = {shape.extents[a], shape.from.strides[a] * element,
                      shape.to.strides[a] * element};
  }
  return reduce(loops);
}

Loops reduce(const Loops& unsorted) {
  AxisList<Loops::Loop> axes;
  for (int level = 0; level < unsorted.depth; ++level) {
    if (unsorted.loops[level].count == 1) continue;
    axes.push_back(unsorted.loops[level]);
    for (int i = axes.size() - 1; i > 0 && axes[i].to_stride < axes[i - 1].to_stride; --i) {
      std::swap(axes[i], axes[i - 1]);
    }
  }

  Loops result{.run_bytes = unsorted.run_bytes,
               .from_offset = unsorted.from_offset,
               .to_offset = unsorted.to_offset};
  for (const Loops::Loop& axis : axes) {
    const auto continues = [&](std::int64_t from_span, std::int64_t to_span) {
      return axis.from_stride == from_span && axis.to_stride == to_span;
    };
    Loops::Loop* last = result.depth > 0 ? &result.loops[result.depth - 1] : nullptr;
    if (last == nullptr && continues(result.run_bytes, result.run_bytes)) {
      result.run_bytes *= axis.count;
    } else if (last != nullptr &&
               continues(last->count * last->from_stride, last->count * last->to_stride)) {
      last->count *= axis.count;
    } else {
      result.loops[result.depth++] = axis;
    }
  }
  return result;
}

}  // namespace gridloom::kernels
