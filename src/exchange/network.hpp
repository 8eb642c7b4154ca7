// The network route: pack a chunk, send it, unpack it, with the three overlapping.
#pragma once

#include <memory>
#include <string>

#include "exchange/health.hpp"
#include "exchange/route.hpp"
#include "exchange/wiring.hpp"

namespace gridloom::exchange {

// All are collective.

/// Whichever of the three below suits the transport's abilities and the sync mode.
std::unique_ptr<Route> make_network(Site& site, const Wiring& wiring, Health& health,
                                    int most_fields, const std::string& subject);

/// In stream order, by puts with signals between each pair of peers.
std::unique_ptr<Route> make_signalled_network(Site& site, const Wiring& wiring, Health& health,
                                              int most_fields, const std::string& subject);

/// In stream order, by rounds that the ranks make together.
std::unique_ptr<Route> make_lockstep_network(Site& site, const Wiring& wiring, Health& health,
                                             int most_fields, const std::string& subject);

/// Driven by the host.
std::unique_ptr<Route> make_polled_network(Site& site, const Wiring& wiring, Health& health,
                                           int most_fields, const std::string& subject);

}  // namespace gridloom::exchange
