// The network route by puts with signals, in stream order, with nothing shared beyond a pair:
//
//   sender                                     receiver
//   waits for the slot's credit, packs
//   puts the slot, with the signal   ------->  waits for arrived, clears it, unpacks
//                                    <-------  sends the credit
#include "exchange/network.hpp"
#include "exchange/staged_route.hpp"
#include "group/agreement.hpp"

namespace gridloom::exchange {
namespace {

using copy::gpu::Gates;

class SignalledNetwork final : public StagedRoute {
 public:
  SignalledNetwork(Site& site, const Wiring& wiring, const Health& health, int most_fields,
                   const std::string& subject)
      : StagedRoute(site, wiring, most_fields, subject),
        remote_(site.carrier.open_remote(
            {depot().block, layout().bytes(), depot().block, layout().bytes()})),
        needs_acquire_(site.carrier.abilities().needs_acquire) {
    const auto peers = static_cast<int>(wiring.network.size());
    const bool forks = layout().rounds > 1;  // Otherwise all stays in the call's stream.
    const int lanes = geometry::lanes_for(peers, layout().rounds);
    const auto stream = [&] {
      return forks ? streams_.emplace_back(device::make_stream()) : nullptr;
    };
    group::all_or_none(site.world, subject, [&] {
      for (int lane = 0; lane < lanes; ++lane) {
        std::vector<int> seats;
        for (int seat = lane; seat < peers; seat += lanes) seats.push_back(seat);
        lanes_.push_back({Conveyor(site, wiring, health, depot(), seats), stream(), stream()});
      }
      event_ = device::make_event();
    });
    for (const Peer& peer : wiring.network) {
      farewells_.push_back({.rank = peer.rank, .signal = layout().told(peer.seat)});
    }
  }

  void add_striding(const Site& /*site*/, const Wiring& wiring) override {
    for (Lane& lane : lanes_) lane.conveyor.add_striding(wiring);
  }

  void take_leave(copy::Verdict verdict, Stream stream) override {
    remote_->quiet(stream);  // The verdict must not overtake an earlier call's data.
    for (transport::Put farewell : farewells_) {
      farewell.value = verdict.word();
      remote_->put(farewell, stream);
    }
  }

  void release() override { remote_->release(); }

 private:
  struct Lane {
    Conveyor conveyor;
    /// Null for the call's own stream.
    device::OwnedStream sending;
    device::OwnedStream receiving;
  };

  [[nodiscard]] Stream stream_of(const device::OwnedStream& owned) const {
    return owned ? device::stream_of(owned) : call_stream();
  }

  void fork() override {
    if (!streams_.empty()) device::record(event_, call_stream());
    for (const device::OwnedStream& stream : streams_) device::wait(stream_of(stream), event_);
  }

  void join() override {
    for (const device::OwnedStream& stream : streams_) {
      device::record(event_, stream_of(stream));
      device::wait(call_stream(), event_);
    }
  }

  /// The credit also proves that the slot's previous put has read it.
  void send(int round, const Load& load) override {
    for (const Lane& lane : lanes_) {
      const auto& legs = lane.conveyor.legs(Conveyor::out, round);
      if (legs.empty()) continue;
      const Stream stream = stream_of(lane.sending);
      lane.conveyor.copy(Conveyor::out, round,
                         Gates::await_clear | Gates::set_flags | Gates::write_seals, load, stream);
      for (const Conveyor::Leg& leg : legs) {
        remote_->post({.rank = leg.peer,
                       .to = layout().receive_slot(leg.their_seat, round),
                       .from = depot().block->data() + layout().send_slot(leg.seat, round),
                       .bytes = leg.bytes(load),
                       .signal = layout().arrived(leg.their_seat, round),
                       .value = 1},
                      stream);
      }
    }
  }

  void receive(int round, const Load& load) override {
    for (const Lane& lane : lanes_) {
      const auto& legs = lane.conveyor.legs(Conveyor::in, round);
      if (legs.empty()) continue;
      const Stream stream = stream_of(lane.receiving);
      if (needs_acquire_) {
        lane.conveyor.pass_gates(Conveyor::in, round, Gates::await_set, load, stream);
        remote_->acquire(stream);
      }
      lane.conveyor.copy(Conveyor::in, round,
                         Gates::await_set | Gates::clear_flags | Gates::check_seals, load, stream);
      for (const Conveyor::Leg& leg : legs) {
        remote_->put({.rank = leg.peer, .signal = layout().busy(leg.their_seat, round), .value = 0},
                     stream);
      }
    }
  }

  std::unique_ptr<transport::Remote> remote_;
  bool needs_acquire_;
  std::vector<device::OwnedStream> streams_;
  std::vector<Lane> lanes_;
  device::Event event_;
  std::vector<transport::Put> farewells_;
};

}  // namespace

std::unique_ptr<Route> make_signalled_network(Site& site, const Wiring& wiring, Health& health,
                                              int most_fields, const std::string& subject) {
  return std::make_unique<SignalledNetwork>(site, wiring, health, most_fields, subject);
}

}  // namespace gridloom::exchange
