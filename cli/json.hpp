// What `--json` prints. Times are in seconds.
#pragma once

#include <string>
#include <vector>

#include "api/inventory.hpp"
#include "bench/machine.hpp"
#include "bench/result.hpp"
#include "plan/forecast.hpp"

namespace gridloom::cli {

std::string info_as_json(const std::vector<detail::Component>& components);

std::string benchmark_as_json(Operation operation, const Machine& machine,
                              const std::vector<Result>& results);

std::string plan_as_json(const Job& job, const Forecast& plan);

}  // namespace gridloom::cli
