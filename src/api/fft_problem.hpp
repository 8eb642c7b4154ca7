#pragma once

#include <gridloom/fft_options.hpp>

#include "group/agreement.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::detail {

/// Refuses options that are wrong, or that `memory` lacks, and adds those that all ranks must share
/// to `shared`.
schedule::FftProblem fft_problem(const geometry::Placement& field, FftTypes types,
                                 const FftOptions& options, Memory memory, group::Shared& shared);

}  // namespace gridloom::detail
