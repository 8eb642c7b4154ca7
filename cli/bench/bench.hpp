#pragma once

#include "bench/options.hpp"

namespace gridloom::cli {

/// Collective. Checks, times and prints every case of the sweep. Throws at the first wrong cell.
void run_benchmark(const BenchOptions& options);

}  // namespace gridloom::cli
