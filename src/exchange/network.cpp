#include "exchange/network.hpp"

namespace gridloom::exchange {
namespace {

class NoNetwork final : public Route {
 public:
  void add_striding(const Site& /*site*/, const Wiring& /*wiring*/) override {}
  void begin(const Round& /*round*/) override {}
};

}  // namespace

std::unique_ptr<Route> make_network(Site& site, const Wiring& wiring, Health& health,
                                    int most_fields, const std::string& subject) {
  if (site.world.all(wiring.network.empty())) return std::make_unique<NoNetwork>();
  const transport::Abilities abilities = site.carrier.abilities();
  auto* make = make_polled_network;
  if (!abilities.needs_host) {
    const bool signals = abilities.one_sided && wiring.sync == Sync::signal;
    make = signals ? make_signalled_network : make_lockstep_network;
  }
  return make(site, wiring, health, most_fields, subject);
}

}  // namespace gridloom::exchange
