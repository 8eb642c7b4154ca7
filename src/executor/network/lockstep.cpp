// The network route by rounds that the ranks make together, in stream order. With several rounds,
// copies and transfers have a stream each, and with two slots they overlap:
//
//   copies     pack 0   pack 1   unpack 0, pack 2   unpack 1, pack 3
//   transfers           move 0   move 1             move 2
//
// A move follows its pack, and so also the unpacking that freed its slots. It has read its
// send slots when it ends, so a fused step may store in them from the next turn on.
#include <array>
#include <optional>

#include "executor/failure/guards.hpp"
#include "executor/network/network.hpp"
#include "executor/network/stream_ordered.hpp"
#include "group/agreement.hpp"

namespace gridloom::executor {
namespace {

using kernels::gpu::Gates;

class LockstepNetwork final : public StreamOrderedRoute {
 public:
  LockstepNetwork(Resources& resources, const schedule::Plan& plan, const FailureState& state,
                  const std::string& subject)
      : StreamOrderedRoute(resources, plan, subject), resources_(resources), state_(state) {
    const int rank = resources.world.rank();
    const auto on_abort = [&status = state.status(), rank] {
      mark_failed(status, {kernels::FailureCode::transport_failed, rank});
    };
    channel_ =
        resources.backend.open_grouped_channel({network_ranks(plan), staging().block, on_abort});
    group::all_or_none(resources.world, subject, [&] {
      guard_.emplace(state.status(), subject, rank, *resources.options.timeout,
                     channel_->can_abort() ? channel_.get() : nullptr);
      sends_.reserve(plan.network.size());
      receives_.reserve(plan.network.size());
    });
  }

  // The plan has failed, so the gates put its failure code in the headers, and nothing is copied.
  void run_empty(const Round& round) override {
    begin(round);
    advance();
  }

 private:
  std::vector<Packer> make_packers(const schedule::Step& step,
                                   const schedule::Slice& slice) override {
    if (slice.rounds > 1 && !copies_) {
      copies_ = device::make_stream();
      transfers_ = device::make_stream();
      handover_ = device::make_event();
      for (device::Event& event : moved_) event = device::make_event();
    }
    std::vector<Packer> one;
    one.emplace_back(resources_, state_, staging(), step, slice, [](int /*rank*/) { return true; });
    return one;
  }

  [[nodiscard]] Stream copy_stream() const {
    return forks() ? device::stream_of(copies_) : call_stream();
  }

  void follow(Stream follower, Stream leader) const {
    device::record(handover_, leader);
    device::wait(follower, handover_);
  }

  void fork() override { follow(copy_stream(), call_stream()); }
  void join() override { follow(call_stream(), copy_stream()); }

  void send(int round, const FieldGroup& group) override {
    const Packer& packer = packers().front();
    packer.copy(Packer::out, round, Gates::write_headers | Gates::enter_vendor_wait, group,
                copy_stream());

    sends_.clear();
    receives_.clear();
    for (const schedule::Message* message : packer.messages(Packer::out, round)) {
      const int index = message->indices.theirs_here;
      sends_.push_back({message->peer, layout().send_slot(index, message->slot),
                        layout().receive_slot_there(index, message->slot),
                        group.bytes_of(*message)});
    }
    for (const schedule::Message* message : packer.messages(Packer::in, round)) {
      const std::int64_t to = layout().receive_slot(message->indices.theirs_here, message->slot);
      receives_.push_back({.peer = message->peer, .to = to, .bytes = group.bytes_of(*message)});
    }
    if (!forks()) return channel_->move(sends_, receives_, call_stream());
    const Stream stream = device::stream_of(transfers_);
    follow(stream, copy_stream());
    channel_->move(sends_, receives_, stream);
    device::record(moved_[round % layout().depth], stream);
  }

  void receive(int round, const FieldGroup& group) override {
    if (forks()) device::wait(copy_stream(), moved_[round % layout().depth]);
    const auto heartbeat =
        round + 1 < rounds() ? Gates::enter_vendor_wait : Gates::leave_vendor_wait;
    const std::uint32_t abort = channel_->can_abort() ? std::uint32_t{Gates::heed_watchdog} : 0;
    packers().front().copy(Packer::in, round, Gates::check_headers | heartbeat | abort, group,
                           copy_stream());
  }

  Resources& resources_;
  const FailureState& state_;
  std::unique_ptr<transport::GroupedChannel> channel_;
  std::optional<VendorGuard> guard_;
  device::OwnedStream copies_;
  device::OwnedStream transfers_;
  device::Event handover_;
  std::array<device::Event, schedule::Staging::most_depth> moved_;
  std::vector<transport::GroupedChannel::Message> sends_;
  std::vector<transport::GroupedChannel::Message> receives_;
};

}  // namespace

std::unique_ptr<Route> make_lockstep_network(Resources& resources, const schedule::Plan& plan,
                                             FailureState& state, const std::string& subject) {
  return std::make_unique<LockstepNetwork>(resources, plan, state, subject);
}

}  // namespace gridloom::executor
