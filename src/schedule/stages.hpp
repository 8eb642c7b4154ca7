// Where the data goes on its way from field to spectrum. It is the same on all ranks.
#pragma once

#include <memory>
#include <vector>

#include "geometry/decomposition.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::schedule {

using SharedDecomposition = std::shared_ptr<const geometry::Decomposition>;

/// A decomposition in which some axes are whole, and are transformed.
struct Stage {
  /// The data on one side of those transforms. A real axis and dropped modes make the sides differ.
  struct Side {
    SharedDecomposition decomposition;
    bool is_complex = false;
  };

  Side entry;
  Side exit;
  /// At most two, in turn. The first and the last stage may have none.
  AxisList<int> axes;
  Direction direction = forward;
  Arithmetic::Kind kind = Arithmetic::transforms;
};

/// From the field's decomposition to the spectrum's, with an exchange between any two stages.
std::vector<Stage> find_stages(const FftProblem& problem, Memory memory);

/// The way back through those.
std::vector<Stage> reversed(std::vector<Stage> stages);

/// The way there and back of `problem.convolution`. The stage in the middle has its product.
std::vector<Stage> convolution_stages(const FftProblem& problem, Memory memory);

}  // namespace gridloom::schedule
