#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include <gridloom/box.hpp>
#include <gridloom/cuts.hpp>

namespace gridloom::geometry {

/// Refuses extents that are not positive, or whose cells are too many to count.
void check_extents(const Extents& extents);

/// Which box of a global array each rank owns. The boxes tile the array.
class Decomposition {
 public:
  Decomposition(const Extents& extents, int ranks) : extents_(extents), ranks_(ranks) {}
  virtual ~Decomposition() = default;

  [[nodiscard]] const Extents& extents() const { return extents_; }
  [[nodiscard]] int ranks() const { return ranks_; }

  [[nodiscard]] virtual Box box(int rank) const = 0;
  /// The box with the most cells.
  [[nodiscard]] virtual Box largest_box() const = 0;
  /// The ranks that own a cell of `region`, which lies within the array.
  [[nodiscard]] virtual std::vector<int> owners(const Box& region) const = 0;
  /// Equal on ranks that hold the same decomposition.
  [[nodiscard]] virtual std::string describe() const = 0;

  /// Whether every rank that owns anything owns all of `axis`.
  [[nodiscard]] virtual bool is_whole(int axis) const = 0;
  /// Other extents, split in the same proportions.
  [[nodiscard]] virtual std::shared_ptr<const Decomposition> resized(
      const Extents& extents) const = 0;
  /// A decomposition in which `axis` is whole. If it can, the first of `takers` that is whole now
  /// and divides about as evenly as any is split instead, and the other axes stay as they are.
  /// The data is on its way to `goal`, if that is not null, so the taker is cut as it is there.
  [[nodiscard]] virtual std::shared_ptr<const Decomposition> gathered(
      int axis, const AxisList<int>& takers, const Decomposition* goal) const;

 private:
  Extents extents_;
  int ranks_;
};

/// Pencils and slabs: each axis is cut into parts, evenly or at given points. It holds no table of
/// ranks, so its cost grows with a rank's peers and not with the job.
class Grid final : public Decomposition {
 public:
  /// Cuts evenly, with remainders on the first parts. With `first_fastest`, neighbouring ranks
  /// differ in the lowest axis; otherwise in the highest.
  Grid(const Extents& extents, const AxisList<int>& parts, bool first_fastest);

  /// The same process grid over `extents`, cut at `cuts`. Refuses cuts that do not suit the two.
  [[nodiscard]] Grid cut(const Extents& extents, const Cuts& cuts) const;
  /// Where each part of `axis` starts, and then the extent.
  [[nodiscard]] std::vector<std::int64_t> cuts(int axis) const;
  [[nodiscard]] bool is_even() const;

  [[nodiscard]] Box box(int rank) const override;
  [[nodiscard]] Box largest_box() const override;
  [[nodiscard]] std::vector<int> owners(const Box& region) const override;
  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] bool is_whole(int axis) const override;
  [[nodiscard]] std::shared_ptr<const Decomposition> resized(const Extents& extents) const override;
  [[nodiscard]] std::shared_ptr<const Decomposition> gathered(
      int axis, const AxisList<int>& takers, const Decomposition* goal) const override;

 private:
  void cut_axis(int axis, const std::vector<std::int64_t>& points);
  [[nodiscard]] std::int64_t widest_part(int axis) const;
  [[nodiscard]] std::int64_t width_of(int axis, std::int64_t part) const {
    return start_of(axis, part + 1) - start_of(axis, part);
  }
  [[nodiscard]] std::int64_t start_of(int axis, std::int64_t part) const;
  [[nodiscard]] std::int64_t part_of(int axis, std::int64_t cell) const;

  AxisList<int> parts_;
  AxisList<int> rank_strides_;
  /// Empty for an axis that is cut evenly, however it came to be, so equal grids describe alike.
  std::array<std::vector<std::int64_t>, max_axes> cuts_;
};

/// Any boxes, one for each rank.
class Bricks final : public Decomposition {
 public:
  Bricks(const Extents& extents, std::vector<Box> boxes);

  /// Refuses a box that has the wrong axes, is inside out, or leaves the array.
  static void check_box(const Extents& extents, const Box& box);
  /// `rank`'s share of the proof that the boxes tile the array: all ranks' shares complete it.
  void check_tiling(int rank) const;

  [[nodiscard]] Box box(int rank) const override { return boxes_[rank]; }
  [[nodiscard]] Box largest_box() const override;
  [[nodiscard]] std::vector<int> owners(const Box& region) const override;
  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] bool is_whole(int axis) const override;
  [[nodiscard]] std::shared_ptr<const Decomposition> resized(const Extents& extents) const override;

 private:
  std::vector<Box> boxes_;
};

}  // namespace gridloom::geometry
