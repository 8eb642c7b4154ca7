#pragma once

#include <string>

#include "executor/resources.hpp"

namespace gridloom::tuning {

std::string cpu_name();
/// With its version.
std::string mpi_name();

/// Collective. What the ranks run on and how they are placed, a line for each fact. It names no
/// host, so it is the same for any nodes of one kind.
std::string describe_hardware(const executor::Resources& resources);

}  // namespace gridloom::tuning
