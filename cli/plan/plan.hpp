#pragma once

#include "plan/options.hpp"

namespace gridloom::cli {

/// Describes one rank's part in a plan. Needs no MPI.
void print_plan(const PlanOptions& options);

}  // namespace gridloom::cli
