// The network route by puts with signals, in stream order, with nothing shared beyond a pair:
//
//   sender                                     receiver
//   waits for the slot's credit, packs
//   puts the slot, with the signal   ------->  waits for arrived, clears it, unpacks
//                                    <-------  sends the credit
//
// In a fused step the transforms take the place of the packing, one turn before the put. The wait
// for the credit comes before them, and the header after them, since they too may fail the plan.
#include <map>

#include "executor/network/network.hpp"
#include "executor/network/stream_ordered.hpp"
#include "geometry/slots.hpp"
#include "group/agreement.hpp"

namespace gridloom::executor {
namespace {

using kernels::gpu::Gates;
using schedule::Message;

/// Comes before any write to a send slot. The credit also proves that the last put has read it.
constexpr std::uint32_t take_credit = Gates::await_clear | Gates::set_flags;

class SignalledNetwork final : public StreamOrderedRoute {
 public:
  SignalledNetwork(Resources& resources, const schedule::Plan& plan, const FailureState& state,
                   const std::string& subject)
      : StreamOrderedRoute(resources, plan, subject),
        resources_(resources),
        state_(state),
        peers_(plan.network),
        rma_(resources.backend.open_rma_channel(
            {staging().block, layout().bytes, staging().block, layout().bytes})),
        needs_acquire_(resources.backend.abilities().needs_acquire) {
    group::all_or_none(resources.world, subject, [&] { event_ = device::make_event(); });
  }

  void await_slots(std::size_t slice, Stream stream) override {
    for (const Packer& packer : packers_of(slice)) {
      if (packer.messages(Packer::out, 0).empty()) continue;
      packer.pass_gates(Packer::out, 0, take_credit, {}, stream);
    }
  }

  void notify_peers(kernels::FailureCode code, Stream stream) override {
    rma_->quiet(stream);  // The failure code must not overtake an earlier call's data.
    for (const auto& [rank, index] : peers_) {
      rma_->put({.rank = rank, .signal = layout().notice(index), .value = code.word()}, stream);
    }
  }

  void release() override { rma_->release(); }

 private:
  /// One for each lane, among which the slice's peers are shared out.
  std::vector<Packer> make_packers(const schedule::Step& step,
                                   const schedule::Slice& slice) override {
    const int lanes = geometry::lanes_for(static_cast<int>(slice.network.size()), slice.rounds);
    std::map<int, int> lane_of;
    for (int p = 0; p < std::ssize(slice.network); ++p) lane_of[slice.network[p].rank] = p % lanes;
    std::vector<Packer> all;
    all.reserve(lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      all.emplace_back(resources_, state_, staging(), step, slice,
                       [&](int rank) { return lane_of[rank] == lane; });
    }
    while (slice.rounds > 1 && streams_.size() < 2 * all.size()) {
      streams_.push_back(device::make_stream());
    }
    return all;
  }

  [[nodiscard]] Stream stream_of(std::size_t lane, Packer::Way way) const {
    return forks() ? device::stream_of(streams_[2 * lane + way]) : call_stream();
  }

  [[nodiscard]] std::span<const device::OwnedStream> streams_in_use() const {
    return std::span(streams_).first(2 * packers().size());
  }

  void fork() override {
    device::record(event_, call_stream());
    for (const auto& stream : streams_in_use()) device::wait(device::stream_of(stream), event_);
  }

  void join() override {
    for (const auto& stream : streams_in_use()) {
      device::record(event_, device::stream_of(stream));
      device::wait(call_stream(), event_);
    }
  }

  void send(int round, const FieldGroup& group) override {
    for (std::size_t lane = 0; lane < packers().size(); ++lane) {
      const Packer& packer = packers()[lane];
      if (packer.messages(Packer::out, round).empty()) continue;
      const Stream stream = stream_of(lane, Packer::out);
      packer.copy(Packer::out, round, (is_stored() ? 0 : take_credit) | Gates::write_headers, group,
                  stream);
      for (const Message* message : packer.messages(Packer::out, round)) {
        const auto [here, there] = message->indices;
        rma_->post({.rank = message->peer,
                    .to = layout().receive_slot_there(here, message->slot),
                    .from = staging().block->data() + layout().send_slot(here, message->slot),
                    .bytes = group.bytes_of(*message),
                    .signal = layout().arrived(there, message->slot),
                    .value = 1},
                   stream);
      }
    }
  }

  void receive(int round, const FieldGroup& group) override {
    for (std::size_t lane = 0; lane < packers().size(); ++lane) {
      const Packer& packer = packers()[lane];
      if (packer.messages(Packer::in, round).empty()) continue;
      const Stream stream = stream_of(lane, Packer::in);
      if (needs_acquire_) {
        packer.pass_gates(Packer::in, round, Gates::await_set, group, stream);
        rma_->acquire(stream);
      }
      packer.copy(Packer::in, round, Gates::await_set | Gates::clear_flags | Gates::check_headers,
                  group, stream);
      for (const Message* message : packer.messages(Packer::in, round)) {
        const std::int64_t busy = layout().busy(message->indices.mine_there, message->slot);
        rma_->put({.rank = message->peer, .signal = busy, .value = 0}, stream);
      }
    }
  }

  Resources& resources_;
  const FailureState& state_;
  const std::vector<schedule::PlanPeer>& peers_;
  std::unique_ptr<transport::RmaChannel> rma_;
  bool needs_acquire_;
  std::vector<device::OwnedStream> streams_;  ///< By lane, and then by way.
  device::Event event_;
};

}  // namespace

std::unique_ptr<Route> make_signalled_network(Resources& resources, const schedule::Plan& plan,
                                              FailureState& state, const std::string& subject) {
  return std::make_unique<SignalledNetwork>(resources, plan, state, subject);
}

}  // namespace gridloom::executor
