#pragma once

#include <deque>

#include "schedule/fft_problem.hpp"
#include "schedule/machine.hpp"

namespace gridloom::schedule {

/// The forward schedule, whose output is the spectrum, and the backward one; or else the one
/// schedule of a convolution. Between steps the data lies in two parts of the workspace by turns,
/// so only the first reads the input, and only the last writes the output.
std::deque<Schedule> fft_schedules(const FftProblem& problem, const Machine& machine);

}  // namespace gridloom::schedule
