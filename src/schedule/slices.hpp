// Cuts a step that transforms and exchanges into slices, so that one travels while the next is
// transformed. Slices follow from the decomposition, so both ends of a message cut alike.
#pragma once

#include "schedule/fft_problem.hpp"
#include "schedule/machine.hpp"

namespace gridloom::schedule {

/// About how much a slice holds, unless that would make messages too small.
std::int64_t slice_bytes(const FftProblem& problem, const Machine& machine);

/// Gives the last step of `schedule` its slices, and sizes a staged step's buffers. Its transforms
/// yield the boxes of `yielded`.
void add_slices(Schedule& schedule, const geometry::Placement& yielded, const FftProblem& problem,
                const Machine& machine);

}  // namespace gridloom::schedule
