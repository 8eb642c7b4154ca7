#pragma once

#include "exchange/wiring.hpp"
#include "plan/forecast.hpp"

namespace gridloom::cli {

/// What the transport in `options` needs for the network route of `wiring`, which carries
/// `traffic`. The transport does not have to load on this machine.
NetworkCosts network_costs(const PlanOptions& options, const exchange::Wiring& wiring,
                           const Traffic& traffic, int fields_per_round);

}  // namespace gridloom::cli
