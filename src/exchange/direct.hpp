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

/// Whether a GPU's kernels signal each other through pinned host memory. Where streams do the
/// waiting, a watchdog must be able to set the words, and AMD's device memory would hide them.
bool signals_through_host(const Site& site);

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
