#pragma once

#include <deque>

#include "schedule/plan.hpp"

namespace gridloom::schedule {

/// Joins the halo exchanges of unlike fields, so that they share their signals, messages and
/// launches. Each result takes the next `fields_per_round` of them, and all need the same room in
/// the workspace. It tells the peers of each field's padding, so it is collective.
std::deque<Schedule> joined(std::deque<Schedule> fields, int fields_per_round,
                            const Collectives& ranks = {});

}  // namespace gridloom::schedule
