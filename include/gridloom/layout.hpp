#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <gridloom/box.hpp>
#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/options.hpp>

namespace gridloom {

namespace geometry {
class Placement;
}

/// What a section takes of one axis, as in NumPy: `{}` is all of it, `{lo, hi}` a range, and a
/// single index drops the axis. Negative numbers count from the end.
struct Indices {
  static constexpr std::int64_t end = std::numeric_limits<std::int64_t>::max();

  constexpr Indices() = default;
  constexpr Indices(std::int64_t index)  // NOLINT(google-explicit-constructor)
      : lo(index), is_single(true) {}
  constexpr Indices(std::int64_t from, std::int64_t to, std::int64_t every = 1)
      : lo(from), hi(to), step(every) {}

  std::int64_t lo = 0;
  std::int64_t hi = end;
  std::int64_t step = 1;
  bool is_single = false;
};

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

  // These two are not collective. They describe arrays of their own, in which a rank may be empty,
  // and keep those of the options that are left out.

  /// Other extents with the same cuts, such as those of the faces between these cells. On each
  /// axis, the box that holds the last cell takes the difference.
  [[nodiscard]] Layout resized(const Extents& extents, const LayoutOptions& options = {}) const;
  /// Part of the array, on the ranks that own it here. `section({{}, {}, -1})` is the last plane.
  [[nodiscard]] Layout section(const AxisList<Indices>& indices,
                               const LayoutOptions& options = {}) const;

  // A layout's *root* is the one that it came from by `with`, `resized` and `section`, or itself.

  /// For each of its axes, which of the root's that is.
  [[nodiscard]] const AxisList<int>& root_axes() const;
  [[nodiscard]] int root_axis_count() const;
  /// Whether the two roots have the same boxes.
  [[nodiscard]] bool shares_decomposition(const Layout& other) const;

  /// The size of the global array.
  [[nodiscard]] const Extents& extents() const;
  [[nodiscard]] int axes() const { return box_.axes(); }

  /// The cells that this rank owns.
  [[nodiscard]] const Box& box() const { return box_; }
  /// The cells that any rank owns.
  [[nodiscard]] Box box(int rank) const;

  /// The rank that owns a cell. Refuses one outside the array. Not collective.
  [[nodiscard]] int owner_of(const Extents& cell) const;
  /// The same, and faster, for many cells of `axes()` numbers each, in host memory.
  [[nodiscard]] std::vector<int> owners_of(std::span<const std::int64_t> cells) const;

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

  /// This rank's box in disjoint parts, for work that overlaps a halo exchange.
  struct Split {
    Box inner;             ///< Its stencil reads no ghost. It may be empty.
    std::vector<Box> rim;  ///< The rest. None is empty.
  };
  /// For a stencil that reaches `width` cells along each axis. The default is the halo.
  [[nodiscard]] Split split(const Extents& width = {}) const;
  [[nodiscard]] Split split(std::int64_t width) const {
    return split(Extents::filled(axes(), width));
  }

  /// The indices of a global box, moved by `shift`, in this rank's array, whose first ghost is 0.
  /// Refuses cells that the array does not hold.
  [[nodiscard]] Box local(const Box& box, const Extents& shift = {}) const;

  /// Collective, for pencils and slabs. A new communicator, for the caller to free, of the ranks
  /// whose places in the process grid differ only along `axes`, in the order of their boxes.
  [[nodiscard]] MPI_Comm comm(const Context& context, const AxisList<int>& axes) const;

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
