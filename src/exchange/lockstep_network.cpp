// The network route by rounds that the ranks make together, in stream order. With several rounds,
// copies and transfers have a stream each, and with two slots they overlap:
//
//   copies     pack 0   pack 1   unpack 0, pack 2   unpack 1, pack 3
//   transfers           move 0   move 1             move 2
//
// A move follows its pack, and so also the unpacking that freed its slots.
#include <array>
#include <numeric>
#include <optional>

#include "exchange/guards.hpp"
#include "exchange/network.hpp"
#include "exchange/staged_route.hpp"
#include "group/agreement.hpp"

namespace gridloom::exchange {
namespace {

using copy::gpu::Gates;

class LockstepNetwork final : public StagedRoute {
 public:
  LockstepNetwork(Site& site, const Wiring& wiring, const Health& health, int most_fields,
                  const std::string& subject)
      : StagedRoute(site, wiring, most_fields, subject) {
    std::vector<int> peers;
    for (const Peer& peer : wiring.network) peers.push_back(peer.rank);
    const auto on_abort = [&status = health.status(), rank = site.world.rank()] {
      mark_failed(status, {copy::Verdict::transport_failed, rank});
    };
    convoy_ = site.carrier.open_convoy({peers, depot().block, on_abort});
    group::all_or_none(site.world, subject, [&] {
      std::vector<int> seats(peers.size());
      std::iota(seats.begin(), seats.end(), 0);
      conveyor_.emplace(site, wiring, health, depot(), seats);
      guard_.emplace(health.status(), subject, site.world.rank(), *site.options.timeout,
                     convoy_->can_abort() ? convoy_.get() : nullptr);
      sends_.reserve(peers.size());
      receives_.reserve(peers.size());
      if (layout().rounds == 1) return;
      copies_ = device::make_stream();
      transfers_ = device::make_stream();
      handover_ = device::make_event();
      for (device::Event& event : moved_) event = device::make_event();
    });
  }

  void add_striding(const Site& /*site*/, const Wiring& wiring) override {
    conveyor_->add_striding(wiring);
  }

  // The plan has failed, so the gates put its verdict in the seals, and nothing is copied.
  void attend(const Round& round) override {
    begin(round);
    advance();
  }

 private:
  [[nodiscard]] Stream copy_stream() const {
    return copies_ ? device::stream_of(copies_) : call_stream();
  }

  void follow(Stream follower, Stream leader) const {
    device::record(handover_, leader);
    device::wait(follower, handover_);
  }

  void fork() override {
    if (copies_) follow(copy_stream(), call_stream());
  }

  void join() override {
    if (copies_) follow(call_stream(), copy_stream());
  }

  void send(int round, const Load& load) override {
    conveyor_->copy(Conveyor::out, round, Gates::write_seals | Gates::light_beacon, load,
                    copy_stream());

    sends_.clear();
    receives_.clear();
    for (const Conveyor::Leg& leg : conveyor_->legs(Conveyor::out, round)) {
      sends_.push_back({leg.peer, layout().send_slot(leg.seat, round),
                        layout().receive_slot(leg.their_seat, round), leg.bytes(load)});
    }
    for (const Conveyor::Leg& leg : conveyor_->legs(Conveyor::in, round)) {
      receives_.push_back({leg.peer, layout().send_slot(leg.their_seat, round),
                           layout().receive_slot(leg.seat, round), leg.bytes(load)});
    }
    if (!transfers_) return convoy_->move(sends_, receives_, call_stream());
    const Stream stream = device::stream_of(transfers_);
    follow(stream, copy_stream());
    convoy_->move(sends_, receives_, stream);
    device::record(moved_[round % layout().depth()], stream);
  }

  void receive(int round, const Load& load) override {
    if (transfers_) device::wait(copy_stream(), moved_[round % layout().depth()]);
    const auto beacon = round + 1 < layout().rounds ? Gates::light_beacon : Gates::dim_beacon;
    const std::uint32_t abort = convoy_->can_abort() ? std::uint32_t{Gates::heed_watchdog} : 0;
    conveyor_->copy(Conveyor::in, round, Gates::check_seals | beacon | abort, load, copy_stream());
  }

  std::unique_ptr<transport::Convoy> convoy_;
  std::optional<Conveyor> conveyor_;
  std::optional<VendorGuard> guard_;
  device::OwnedStream copies_;
  device::OwnedStream transfers_;
  device::Event handover_;
  std::array<device::Event, Staging::most_depth> moved_;
  std::vector<transport::Shipment> sends_;
  std::vector<transport::Shipment> receives_;
};

}  // namespace

std::unique_ptr<Route> make_lockstep_network(Site& site, const Wiring& wiring, Health& health,
                                             int most_fields, const std::string& subject) {
  return std::make_unique<LockstepNetwork>(site, wiring, health, most_fields, subject);
}

}  // namespace gridloom::exchange
