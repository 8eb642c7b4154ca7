#pragma once

#include <string>

#include "exchange/site.hpp"

namespace gridloom::tuning {

/// Collective. What the ranks run on and how they are placed, a line for each fact. It names no
/// host, so it is the same for any nodes of one kind.
std::string describe_hardware(const exchange::Site& site);

}  // namespace gridloom::tuning
