#pragma once

#include <deque>

#include "geometry/placement.hpp"
#include "plan/options.hpp"
#include "schedule/plan.hpp"

namespace gridloom::cli {

/// What any rank of the job would know, worked out on demand. It holds no table of ranks.
class Job {
 public:
  /// Refuses options that are wrong.
  explicit Job(const PlanOptions& options);

  /// With every setting filled in.
  [[nodiscard]] const PlanOptions& options() const { return options_; }
  [[nodiscard]] const Extents& extents() const { return extents_; }
  [[nodiscard]] const AxisList<int>& grid() const { return grid_; }

  [[nodiscard]] geometry::Placement input(int rank) const { return place(options_.from, rank); }

  // Of the rank that the options name.
  [[nodiscard]] const schedule::Machine& machine() const { return machine_; }
  /// Refuses one that would be too large to list.
  [[nodiscard]] schedule::Plan plan() const;

 private:
  [[nodiscard]] std::deque<schedule::Schedule> schedules() const;
  void check_chunks(double bytes, int peers) const;
  [[nodiscard]] geometry::Placement place(int axis, int rank) const;
  /// About how many pencils along `axis` meet `box` and its ghosts, with their periodic images.
  [[nodiscard]] double blocks_meeting(const Box& box, int axis) const;

  PlanOptions options_;
  Extents extents_;
  AxisList<int> grid_;
  schedule::Machine machine_;
};

}  // namespace gridloom::cli
