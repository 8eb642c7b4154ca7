#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <gridloom/box.hpp>
#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/options.hpp>

namespace gridloom {

namespace geometry {
class Placement;
}

/// Which box of a global array each rank owns, and how this rank's box lies in its memory.
/// `Pencils` and `Slabs` make the regular ones.
class GRIDLOOM_API Layout {
 public:
  /// Collective. Each rank gives the box that it owns, which may be empty. Together the boxes must
  /// cover every cell of `extents` exactly once.
  Layout(const Context& context, const Extents& extents, const Box& box,
         const LayoutOptions& options = {});

  /// The same boxes, stored another way. Not collective.
  [[nodiscard]] Layout with(const LayoutOptions& options) const;

  /// The size of the global array.
  [[nodiscard]] const Extents& extents() const;
  [[nodiscard]] int axes() const { return box_.axes(); }

  /// The cells that this rank owns.
  [[nodiscard]] const Box& box() const { return box_; }
  /// The cells that any rank owns.
  [[nodiscard]] Box box(int rank) const;

  [[nodiscard]] const Order& order() const;
  [[nodiscard]] const Extents& halo() const;
  [[nodiscard]] const Extents& padding() const;

  [[nodiscard]] const Extents& strides() const { return strides_; }
  /// Where the first owned cell lies.
  [[nodiscard]] std::int64_t origin() const { return origin_; }
  /// All elements, ghosts and padding too; 0 on a rank that owns nothing.
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Where a global cell, owned or ghost, lies in this rank's memory.
  [[nodiscard]] std::int64_t index(const Extents& cell) const {
    std::int64_t at = origin_;
    for (int a = 0; a < axes(); ++a) at += (cell[a] - box_.lo[a]) * strides_[a];
    return at;
  }

  [[nodiscard]] std::string describe() const;

 private:
  friend struct detail::Access;
  explicit Layout(std::shared_ptr<const geometry::Placement> placement);

  std::shared_ptr<const geometry::Placement> placement_;
  // Copied out of the placement, so that loops over cells inline.
  Box box_;
  Extents strides_;
  std::int64_t origin_;
  std::int64_t size_;
};

}  // namespace gridloom
