#pragma once

#include "executor/arguments.hpp"
#include "schedule/schedule.hpp"

namespace gridloom::executor {

/// Narrows `requirements` to the cells that a halo exchange reads and writes, and adds what its
/// sums need.
void require_for_halo(const schedule::Schedule& halo, Requirements& requirements);

}  // namespace gridloom::executor
