// Keeps the memory of an FFT's messages bounded. A fused step holds each network peer's block
// whole, and pads it if there are several fields. A staged one packs chunks, and pads nothing.
#pragma once

#include <deque>

#include "schedule/fft_problem.hpp"
#include "schedule/plan.hpp"

namespace gridloom::schedule {

/// Has all ranks stage the fused steps of `problem`'s schedules whose slots would be far larger
/// than a slice, or whose messages of that many `fields` would be mostly padding.
void stage_wasteful_steps(std::deque<Schedule>& schedules, const FftProblem& problem,
                          const Machine& machine, int fields, const Collectives& ranks = {});

}  // namespace gridloom::schedule
