#include "geometry/owner_tree.hpp"

#include "geometry/boxes.hpp"

namespace gridloom::geometry {

int OwnerTree::owner_of(const Extents& cell) {
  Box region{zeros(cell.size()), decomposition_.extents()};
  int at = 0;
  while (nodes_[at].axis != none) {
    const Node& node = nodes_[at];
    const bool is_above = cell[node.axis] >= node.plane;
    (is_above ? region.lo : region.hi)[node.axis] = node.plane;
    at = node.below + (is_above ? 1 : 0);
  }
  if (nodes_[at].owner != none) return nodes_[at].owner;

  const int owner = decomposition_.owners(shifted(whole(Extents::filled(cell.size(), 1)), cell))[0];
  insert(at, region, owner);
  return owner;
}

void OwnerTree::insert(int leaf, const Box& region, int owner) {
  const auto split = [&](int axis, std::int64_t plane) {
    const int below = static_cast<int>(nodes_.size());
    nodes_[leaf] = {axis, plane, below};
    nodes_.resize(below + 2);
    return below;
  };
  const Box box = decomposition_.box(owner);
  for (int a = 0; a < box.axes(); ++a) {
    if (box.lo[a] > region.lo[a]) leaf = split(a, box.lo[a]) + 1;
    if (box.hi[a] < region.hi[a]) leaf = split(a, box.hi[a]);
  }
  nodes_[leaf].owner = owner;
}

}  // namespace gridloom::geometry
