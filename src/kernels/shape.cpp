#include "kernels/shape.hpp"

#include <algorithm>
#include <vector>

namespace gridloom::kernels {

Loops reduce(const Shape& shape) {
  const std::int64_t element = shape.element_bytes;
  std::vector<Loops::Loop> axes;
  for (int a = 0; a < shape.extents.size(); ++a) {
    if (shape.extents[a] == 1) continue;
    axes.push_back({shape.extents[a], shape.from.strides[a] * element,  //
                    shape.to.strides[a] * element});
  }
  std::sort(axes.begin(), axes.end(),
            [](const auto& a, const auto& b) { return a.to_stride < b.to_stride; });

  Loops result{.run_bytes = element,
               .from_offset = shape.from.offset * element,
               .to_offset = shape.to.offset * element};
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
