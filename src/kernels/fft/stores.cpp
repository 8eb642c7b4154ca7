#include "kernels/fft/stores.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {

using schedule::Step;

std::vector<Store> stores_of(const Step& step, const schedule::Slice& slice) {
  if (step.kind == Step::staged) return {{slice.cells, Target::slice_buffer, slice.view, 0}};
  std::vector<Store> stores;
  const int row_axis = step.to.options().order[0];
  const auto add = [&](const std::vector<schedule::Transfer>& blocks, int target, int owner) {
    const bool is_sent_later = target == Target::slice_buffer;
    const Box owned = step.to.decomposition().box(owner);
    for (const schedule::Transfer& block : blocks) {
      const Box cells = geometry::shifted(geometry::whole(block.extents), block.from_corner);
      const bool ends_row = schedule::is_workspace(step.target) && !is_sent_later &&
                            cells.hi[row_axis] == owned.hi[row_axis];
      stores.push_back({cells, target, is_sent_later ? block.from : block.to,
                        (is_sent_later ? slice.cells : step.to.box()).volume() * step.element_bytes,
                        ends_row ? owned.extent(row_axis) : 0});
    }
  };
  for (int p = 0; p < std::ssize(slice.direct); ++p) {
    add(slice.direct[p].sends, Target::first_peer + p, slice.direct[p].rank);
  }
  for (const schedule::Peer& peer : slice.network) add(peer.sends, Target::slice_buffer, peer.rank);
  add(slice.own, Target::own, step.to.rank());
  return stores;
}

Order stored_order(const schedule::FftProblem& problem, const Step& step) {
  return step.kind == Step::staged ? problem.order_for(step.arithmetic.axes)
                                   : step.to.options().order;
}

Extents grown(Extents part, const Extents& all, const Order& order, std::int64_t most_cells) {
  for (const int axis : order) {
    const std::int64_t least = part[axis];
    const std::int64_t fits =
        least * std::max<std::int64_t>(most_cells / geometry::whole(part).volume(), 1);
    // Near-equal parts, and no sliver at the end.
    const std::int64_t parts = std::max<std::int64_t>((all[axis] + fits / 2) / fits, 1);
    const std::int64_t even = round_up(divide_up(all[axis], parts), least);
    part[axis] = std::min(all[axis], parts > 2 && fits == least ? fits : even);
    if (part[axis] < all[axis]) break;
  }
  return part;
}

}  // namespace gridloom::kernels
