// Which cells each rank owns under a config. Nothing here communicates.
#pragma once

#include <cstdint>

#include <gridloom/box.hpp>
#include <gridloom/cuts.hpp>
#include <gridloom/options.hpp>

#include "arguments.hpp"

namespace gridloom::cudecomp {

/// Refuses extents, a process grid or memory orders that are wrong. The grid may be two zeros.
void check_geometry(const Config& config, int ranks);

/// The extents that are split: `gdims_dist` if it counts, and otherwise `gdims`.
Triple split_extents(const Config& config);

LayoutOptions layout_options(const Config& config, int axis, const Margins& margins);

/// One rank's view of a config that has been checked, and whose process grid is known.
class Grid {
 public:
  Grid(const Config& config, int rank);

  [[nodiscard]] const Config& config() const { return config_; }

  /// Where the pencils along `axis` are cut.
  [[nodiscard]] Cuts cuts(int axis) const;
  /// What this rank owns of the pencils along `axis`.
  [[nodiscard]] Box box(int axis) const;
  [[nodiscard]] cudecompPencilInfo_t info(int axis, const Margins& margins) const;
  [[nodiscard]] int shifted_rank(int axis, int dim, int displacement, bool periodic) const;

  // All of these count elements, are the same on all ranks, and refuse a count past 64 bits.
  /// No rank's pencil has more owned cells than this.
  [[nodiscard]] std::int64_t largest_pencil(int axis) const;
  [[nodiscard]] std::int64_t transpose_workspace() const;
  [[nodiscard]] std::int64_t halo_workspace(int axis, const Triple& halo) const;

 private:
  using Place = std::array<int, 2>;

  [[nodiscard]] int rank_at(const Place& place) const;
  /// The most cells along `dim` that any rank owns of the pencils along `axis`.
  [[nodiscard]] std::int64_t widest(int axis, int dim) const;

  Config config_;
  Triple split_;
  Place place_;
};

}  // namespace gridloom::cudecomp
