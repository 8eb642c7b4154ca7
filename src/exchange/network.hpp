// The network route: pack a chunk, send it, unpack it, with the three overlapping.
#pragma once

#include <memory>
#include <string>

#include "exchange/health.hpp"
#include "exchange/route.hpp"
#include "exchange/wiring.hpp"

namespace gridloom::exchange {

/// Collective. For a transport that the host drives.
std::unique_ptr<Route> make_polled_network(Site& site, const Wiring& wiring, Health& health,
                                           int most_fields, const std::string& subject);

}  // namespace gridloom::exchange
