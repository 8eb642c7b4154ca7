// Counts a schedule's work, for geometry::cost to price.
#pragma once

#include "geometry/cost.hpp"
#include "schedule/machine.hpp"
#include "schedule/schedule.hpp"

namespace gridloom::schedule {

/// Adds the launches and the host's messages of one slice. Launches are the most that the network
/// route puts into streams.
void count_messages(geometry::Counts& counts, const Machine& machine, int peers,
                    std::int64_t rounds, std::int64_t sends, std::int64_t receives);

/// For one field, out of place and into an Array.
geometry::Counts counts_of(const Step& step, const Machine& machine);

/// The seconds that the model gives for the same.
double cost(const Schedule& schedule, const Machine& machine, const geometry::Speeds& speeds);

}  // namespace gridloom::schedule
