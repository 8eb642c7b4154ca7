#pragma once

#include "soak/options.hpp"

namespace gridloom::cli {

/// Collective. Ends the job at the first wrong cell or error, and says how to replay it.
void run_soak(const SoakOptions& options);

}  // namespace gridloom::cli
