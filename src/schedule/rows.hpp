// How an FFT's data lies in the workspace: which axis its rows run along, and how they are padded.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "schedule/stages.hpp"

namespace gridloom::schedule {

/// Where data passes from one stage to the next. It is the same on all ranks.
struct Handover {
  const FftProblem& problem;
  const Schedule& schedule;
  int read_axis;  ///< Of the rows that `from` reads.
  const Stage& from;
  const Stage& to;
};

Order host_order(const Handover& handover);
Order gpu_order(const Handover& handover);

/// Each rank's rows are padded by their own length.
geometry::Placement in_workspace(const SharedDecomposition& decomposition, int rank,
                                 const Order& order, std::int64_t cell_bytes, Memory memory);

/// The host is fastest on lines that lie side by side, so the field's fastest axis stays so, unless
/// the ranks have cut it short or the stage's lines are too long to take many at once.
std::optional<int> host_row_axis(const FftProblem& problem, const Stage& stage, const Box& largest);

/// Of a GPU's spectrum. Very short lines are fastest where the rows run across them on both sides,
/// as they come from the stage before.
std::optional<int> gpu_row_axis(const FftProblem& problem, const std::vector<Stage>& stages);

/// Lets a GPU's long rows start on lines of its cache.
std::int64_t gpu_row_padding(std::int64_t cells, std::int64_t cell_bytes);

/// Whether a GPU's tile holds so few lines along `axis` that it would take less than a sector of
/// each row across them. A copy then turns the rows faster than a pass can.
bool is_too_long_to_cross(const FftProblem& problem, int axis);

/// Whether a GPU that transforms those two axes in turn should keep a plane in strips between them:
/// a few lines of the `second` each, as one tile takes them.
bool gains_from_strips(const FftProblem& problem, int first, int second);

}  // namespace gridloom::schedule
