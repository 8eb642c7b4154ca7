#pragma once

#include <gridloom/axes.hpp>
#include <gridloom/context.hpp>
#include <gridloom/cuts.hpp>
#include <gridloom/export.hpp>
#include <gridloom/layout.hpp>

namespace gridloom {

enum class RankOrder {
  row_major,     ///< Rank `r` sits at (`r / ranks[1]`, `r % ranks[1]`).
  column_major,  ///< Rank `r` sits at (`r % ranks[0]`, `r / ranks[0]`).
};

struct PencilOptions {
  /// The process grid, with one entry fewer than the array has axes. Left out, it is chosen.
  AxisList<int> ranks{};
  RankOrder rank_order = RankOrder::row_major;
};

/// The layouts that keep one axis whole and split the others, in rising order, over a process grid.
/// Remainders go to the first ranks.
class GRIDLOOM_API Pencils {
 public:
  /// Collective.
  Pencils(const Context& context, const Extents& extents, const PencilOptions& options = {});

  /// The layout in which `axis` is whole. Not collective.
  [[nodiscard]] Layout along(int axis, const LayoutOptions& options = {}) const;
  /// The same, with the split axes cut at `cuts`. Not collective, but a plan refuses a layout whose
  /// cuts differ between ranks.
  [[nodiscard]] Layout cut(int axis, const Cuts& cuts, const LayoutOptions& options = {}) const;

  [[nodiscard]] const Extents& extents() const { return extents_; }
  [[nodiscard]] const AxisList<int>& ranks() const { return ranks_; }

 private:
  Extents extents_;
  AxisList<int> ranks_;
  RankOrder rank_order_;
  int rank_;
};

/// The layouts that split one axis over all ranks. Remainders go to the first ranks.
class GRIDLOOM_API Slabs {
 public:
  /// Collective.
  Slabs(const Context& context, const Extents& extents);

  /// The layout in which only `axis` is split. Not collective.
  [[nodiscard]] Layout across(int axis, const LayoutOptions& options = {}) const;

  [[nodiscard]] const Extents& extents() const { return extents_; }

 private:
  Extents extents_;
  int ranks_;
  int rank_;
};

}  // namespace gridloom
