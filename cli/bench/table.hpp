// The benchmark's figures, for people.
#pragma once

#include "bench/machine.hpp"
#include "bench/options.hpp"
#include "bench/result.hpp"

namespace gridloom::cli {

void print_header(const BenchOptions& options, const Machine& machine);
void print_result(Operation operation, const Result& result);

}  // namespace gridloom::cli
