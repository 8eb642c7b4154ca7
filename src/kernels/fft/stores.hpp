// Where the results of an FFT's step go, and the parts that they are made in.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/signals.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels {

/// Some of a slice's cells, and where they go.
struct Store {
  Box cells;
  int target;  ///< A Target.
  geometry::View view;
  std::int64_t bytes_per_call;  ///< That the target takes.
  /// The length of the target's rows, if those are a workspace's and these cells are their last.
  std::int64_t ended_row = 0;
};

std::vector<Store> stores_of(const schedule::Step& step, const schedule::Slice& slice);

/// The axes of all of those, fastest first.
Order stored_order(const schedule::FftProblem& problem, const schedule::Step& step);

/// Grows `part` of a block of `all` to about `most_cells`, by whole multiples, along one axis of
/// `order` after another.
Extents grown(Extents part, const Extents& all, const Order& order, std::int64_t most_cells);

}  // namespace gridloom::kernels
