#pragma once

#include <cstdint>
#include <vector>

#include "geometry/decomposition.hpp"

namespace gridloom::geometry {

/// Finds the owners of many cells. It is a k-d tree of the boxes that it has met, so it asks the
/// decomposition about once for each owner, and its cost does not grow with the other ranks.
class OwnerTree {
 public:
  explicit OwnerTree(const Decomposition& decomposition) : decomposition_(decomposition) {}

  /// `cell` lies within the array.
  int owner_of(const Extents& cell);

 private:
  static constexpr int none = -1;

  /// A plane with a node on each side, or else a leaf, whose owner may be unknown yet.
  struct Node {
    int axis = none;
    std::int64_t plane = 0;
    int below = none;  ///< The node above follows it.
    int owner = none;
  };

  /// Cuts the box of `owner` out of `leaf`, which covers `region`.
  void insert(int leaf, const Box& region, int owner);

  const Decomposition& decomposition_;
  std::vector<Node> nodes_{1};
};

}  // namespace gridloom::geometry
