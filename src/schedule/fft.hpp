#pragma once

#include <cstddef>
#include <deque>
#include <set>
#include <utility>

#include "schedule/fft_problem.hpp"
#include "schedule/machine.hpp"

namespace gridloom::schedule {

/// Steps, by their schedule's direction and their index in it.
using StepSet = std::set<std::pair<Direction, std::size_t>>;

/// The forward schedule, whose output is the spectrum, and the backward one; or else the one
/// schedule of a convolution. Between steps the data lies in two parts of the workspace by turns,
/// so only the first reads the input, and only the last writes the output. The steps in `staged`
/// are not fused.
std::deque<Schedule> fft_schedules(const FftProblem& problem, const Machine& machine,
                                   const StepSet& staged = {});

}  // namespace gridloom::schedule
