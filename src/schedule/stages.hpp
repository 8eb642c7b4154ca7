// Where the data goes on its way from field to spectrum. It is the same on all ranks.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "geometry/decomposition.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::schedule {

using SharedDecomposition = std::shared_ptr<const geometry::Decomposition>;

/// A decomposition in which some axes are whole, and are transformed.
struct Stage {
  /// The data on one side of those transforms. Only the real axis makes the sides differ.
  struct Side {
    SharedDecomposition decomposition;
    bool is_complex = false;
  };

  Side field_side;
  Side spectrum_side;
  /// At most two, the real axis first. The first and the last stage may have none.
  AxisList<int> axes;

  [[nodiscard]] const Side& entry(Direction direction) const {
    return direction == forward ? field_side : spectrum_side;
  }
  [[nodiscard]] const Side& exit(Direction direction) const {
    return direction == forward ? spectrum_side : field_side;
  }
  /// The real axis is the last on the way back.
  [[nodiscard]] AxisList<int> axes_in_turn(Direction direction) const {
    AxisList<int> turns = axes;
    if (direction == backward) std::reverse(turns.begin(), turns.end());
    return turns;
  }
};

/// From the field's decomposition to the spectrum's, with an exchange between any two stages.
std::vector<Stage> find_stages(const FftProblem& problem, Memory memory);

}  // namespace gridloom::schedule
