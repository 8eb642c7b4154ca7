// The direct route: a rank's own blocks, and those for peers whose memory is mapped here. The
// protocol is in copy/signals.hpp.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exchange/health.hpp"
#include "exchange/route.hpp"
#include "exchange/wiring.hpp"

namespace gridloom::exchange {

/// A plan's mailboxes, and a port for each of its direct peers.
struct Ports {
  std::shared_ptr<symmetric::Block> mailboxes;
  std::vector<copy::Port> all;
};

/// Collective. The mailboxes are zeroed before any peer can see them.
Ports open_ports(const Site& site, const Wiring& wiring, const Health& health,
                 const std::string& subject);

std::unique_ptr<Route> make_host_direct(Site& site, const Wiring& wiring, Health& health,
                                        Ports ports);
std::unique_ptr<Route> make_device_direct(Site& site, const Wiring& wiring, Health& health,
                                          Ports ports);

}  // namespace gridloom::exchange
