#pragma once

#include <algorithm>
#include <cstdint>

#include <gridloom/io.hpp>

#include "geometry/boxes.hpp"
#include "geometry/placement.hpp"
#include "geometry/view.hpp"
#include "support/integer.hpp"

namespace gridloom::io {

inline FileOrder nearest_order(const Order& order) {
  return order[0] < order[order.size() - 1] ? FileOrder::fortran : FileOrder::c;
}

/// Cuts an array into stripes: boxes of at most `most_cells` cells that are each one run of its
/// file. A rank reads or writes neighbouring stripes, one in each round.
class Stripes {
 public:
  Stripes(const FileInfo& file, std::int64_t most_cells, int ranks)
      : extents_(file.extents),
        order_(geometry::natural_order(extents_.size())),
        step_(extents_),
        ranks_(ranks) {
    if (file.order == FileOrder::c) std::reverse(order_.begin(), order_.end());
    for (const int axis : order_) {
      step_[axis] = std::min(extents_[axis], most_cells);
      most_cells = std::max<std::int64_t>(1, most_cells / extents_[axis]);
      count_ *= divide_up(extents_[axis], step_[axis]);
    }
  }

  [[nodiscard]] std::int64_t rounds() const { return divide_up(count_, ranks_); }
  [[nodiscard]] std::int64_t largest() const { return geometry::whole(step_).volume(); }

  /// Empty once `rank` has none left.
  [[nodiscard]] Box box(int rank, std::int64_t round) const {
    Box stripe = geometry::whole(geometry::zeros(extents_.size()));
    std::int64_t index = first_of(rank) + round;
    if (index >= first_of(rank + 1)) return stripe;
    for (const int axis : order_) {
      const std::int64_t steps = divide_up(extents_[axis], step_[axis]);
      stripe.lo[axis] = index % steps * step_[axis];
      stripe.hi[axis] = std::min(extents_[axis], stripe.lo[axis] + step_[axis]);
      index /= steps;
    }
    return stripe;
  }

  /// How many cells come before `stripe` in the file.
  [[nodiscard]] std::int64_t offset(const Box& stripe) const {
    return geometry::dense_view(extents_, order_).at(stripe.lo).offset;
  }

  /// The file's axes, fastest first.
  [[nodiscard]] const Order& order() const { return order_; }

 private:
  [[nodiscard]] std::int64_t first_of(int rank) const {
    return count_ / ranks_ * rank + std::min<std::int64_t>(rank, count_ % ranks_);
  }

  Extents extents_;
  Order order_;
  Extents step_;
  std::int64_t count_ = 1;
  int ranks_;
};

}  // namespace gridloom::io
