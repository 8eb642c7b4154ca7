// The network route that the host drives, through a ring of slots each way.
#include <array>
#include <deque>
#include <utility>

#include "executor/network/network.hpp"
#include "executor/network/ring.hpp"
#include "geometry/cut.hpp"
#include "group/agreement.hpp"
#include "kernels/private_memory.hpp"
#include "support/integer.hpp"

namespace gridloom::executor {
namespace {

using schedule::Transfer;

/// Where one direction's copies run. On the host they are complete at once. On a GPU they have a
/// stream of their own, so that no waiting kernel holds them up.
class Lane {
 public:
  Lane(int slots, bool on_device) {
    if (!on_device || slots == 0) return;
    stream_ = device::make_stream();
    for (int slot = 0; slot < slots; ++slot) events_.push_back(device::make_event());
  }

  void copy(int slot, const kernels::Batches& copies, std::size_t batch,
            std::span<const kernels::Buffers> fields) const {
    if (fields.empty()) return;
    copies.run(batch, fields, device::stream_of(stream_));
    if (stream_) device::record(events_[slot], device::stream_of(stream_));
  }

  [[nodiscard]] bool is_copied(int slot) const {
    return !stream_ || device::is_complete(events_[slot]);
  }

  void drain() const {
    if (stream_) device::synchronize(device::stream_of(stream_));
  }

 private:
  device::OwnedStream stream_;
  std::vector<device::Event> events_;
};

/// The copies between some messages and one or two ends of their blocks. Batch `i * ends + e`
/// serves message `i` and end `e`.
struct Copies {
  std::unique_ptr<kernels::Batches> batches;  ///< Null if no message ever needs a copy.
  /// By batch, where the message lies at that end, in bytes, if it needs no copy there.
  std::vector<std::optional<std::int64_t>> contiguous_at;
};

Copies prepare_copies(const Resources& resources, const schedule::Step& step,
                      const std::vector<schedule::Message>& messages,
                      std::initializer_list<geometry::View Transfer::*> ends,
                      std::int64_t bytes_per_call, kernels::gpu::DeviceState* device_state) {
  Copies copies;
  std::vector<kernels::Batch> batches;
  for (const schedule::Message& message : messages) {
    const std::vector<geometry::View> packed = schedule::packed_views(message.parts);
    for (const auto end : ends) {
      kernels::Batch& batch = batches.emplace_back();
      for (const Transfer& part : message.parts) {
        kernels::Shape shape = shape_of(part, part.*end, packed[batch.size()], step);
        if (end != &Transfer::from) std::swap(shape.from, shape.to);
        batch.push_back(shape);
      }
      const Transfer& first = message.parts.front();
      const std::int64_t run = dense_cells(first.extents, order_of(first.from), first.*end);
      auto& at = copies.contiguous_at.emplace_back();
      if (run * step.element_bytes == message.bytes) at = (first.*end).offset * step.element_bytes;
    }
  }
  copies.batches = prepare(resources, batches, bytes_per_call, device_state);
  return copies;
}

/// For a fused step, which stores each message as it is sent.
Copies without_copies(const schedule::Step& step, const std::vector<schedule::Message>& messages) {
  Copies copies;
  for (const schedule::Message& message : messages) {
    copies.contiguous_at.emplace_back(message.parts.front().from.offset * step.element_bytes);
  }
  return copies;
}

class PolledNetwork final : public Route {
 public:
  PolledNetwork(Resources& resources, const schedule::Plan& plan, FailureState& state)
      : resources_(resources),
        state_(state),
        any_address_(resources.backend.abilities().any_address),
        peers_(network_ranks(plan)),
        stored_(kernels::allocate_private(resources.on_device(), plan.rings.stored_bytes)),
        out_(plan.rings.send_slots, plan.chunk_bytes),
        in_(plan.rings.receive_slots, plan.chunk_bytes),
        packing_(out_.slots(), resources.on_device()),
        unpacking_(in_.slots(), resources.on_device()) {
    if (resources.on_device() && !peers_.empty()) reached_ = device::make_event();
  }

  /// Collective.
  void open(const schedule::Rings& rings) {
    channel_ = resources_.backend.open_channel({state_.plan(), peers_, out_.slots(), in_.slots(),
                                                rings.slot_bytes, stored_, rings.stored_bytes});
  }

  [[nodiscard]] std::byte* stored_messages() const override { return stored_.get(); }

  std::size_t add(const schedule::Step& step, const schedule::Slice& slice) override {
    slices_.push_back(
        {&slice,
         step.kind == schedule::Step::fused && channel_->reaches_stored()
             ? without_copies(step, slice.sends)
             : prepare_copies(resources_, step, slice.sends, {&Transfer::from}, 0, nullptr),
         prepare_copies(resources_, step, slice.receives, {&Transfer::to, &Transfer::buffered},
                        step.sent_bytes(), state_.device_state())});
    return slices_.size() - 1;
  }

  void begin(const Round& round) override {
    round_ = &round;
    slice_ = &slices_[round.slice];
    out_.restart(slice_->planned->sends, round.count);
    in_.restart(slice_->planned->receives, round.count);
    state_.check_notices(peers_);
    if (reached_) device::record(reached_, round.stream);
    may_move_ = !reached_;
  }

  bool advance() override {
    if (is_done()) return false;
    // On a GPU, the earlier work in the stream comes first. If that is a step which has failed,
    // only a kernel knows, and what it left must not be sent on.
    if (!may_move_ && device::is_complete(reached_)) {
      const kernels::Word code = load_acquire(state_.status().code);
      if (code != 0) throw Failure{kernels::FailureCode::from(code)};
      may_move_ = true;
    }
    bool moved = false;
    if (may_move_) {
      moved |= advance_receives();
      moved |= advance_sends();
    }
    // A peer that failed may have let go of memory that it was sending, hence the last look.
    if (!moved || is_done()) state_.check_notices(peers_);
    return moved;
  }

  [[nodiscard]] bool is_done() const override { return out_.is_done() && in_.is_done(); }

  [[nodiscard]] std::optional<int> awaited() const override {
    if (const int slot = in_.in_first_stage(); slot >= 0) return in_.message(slot).peer;
    if (const int slot = out_.in_second_stage(); slot >= 0) return out_.message(slot).peer;
    return std::nullopt;
  }

  void abandon(kernels::FailureCode code) noexcept override {
    state_.notify(peers_, code);
    channel_->cancel();
    try {
      packing_.drain();
      unpacking_.drain();
    } catch (const Error&) {  // A GPU that has failed copies nothing more.
    }
  }

  void release() override { channel_->release(); }

 private:
  struct Prepared {
    const schedule::Slice* planned;
    Copies packing;
    Copies unpacking;  ///< Into the array, and into the workspace.
  };

  [[nodiscard]] transport::Message message(const Ring& ring, int slot) const {
    return {ring.message(slot).peer, ring.message(slot).bytes_for(ring.content(slot).fields),
            round_->signature};
  }

  /// Where in its field a message lies, if it can skip its slot. Small ones in the caller's memory
  /// gain nothing by that, and in a slot they are safe from the caller if the plan fails.
  [[nodiscard]] std::optional<std::int64_t> shortcut(const Ring& ring, int slot,
                                                     bool buffered) const {
    const std::size_t index = ring.content(slot).message;
    if (&ring == &out_ && !slice_->packing.batches) return slice_->packing.contiguous_at[index];
    const bool worthwhile = ring.content(slot).fields == 1 && ring.message(slot).bytes >= 16 * kib;
    if (!any_address_ || !worthwhile) return std::nullopt;
    return &ring == &out_ ? slice_->packing.contiguous_at[index]
                          : slice_->unpacking.contiguous_at[2 * index + (buffered ? 1 : 0)];
  }

  [[nodiscard]] const Field& field(const Ring& ring, int slot, int f = 0) const {
    return round_->fields[ring.content(slot).first_field + f];
  }

  void pack(int slot) const {
    std::array<kernels::Buffers, kernels::max_fields> buffers;
    const Ring::Content& content = out_.content(slot);
    for (int f = 0; f < content.fields; ++f) {
      buffers[f] = {field(out_, slot, f).in,
                    channel_->send_buffer(slot) + f * out_.message(slot).field_stride};
    }
    packing_.copy(slot, *slice_->packing.batches, content.message,
                  std::span(buffers).first(content.fields));
  }

  void unpack(int slot) const {
    const Ring::Content& content = in_.content(slot);
    for (const bool buffered : {false, true}) {
      std::array<kernels::Buffers, kernels::max_fields> buffers;
      std::size_t count = 0;
      for (int f = 0; f < content.fields; ++f) {
        if (field(in_, slot, f).in_place != buffered) continue;
        buffers[count++] = {channel_->receive_buffer(slot) + f * in_.message(slot).field_stride,
                            field(in_, slot, f).local_target()};
      }
      unpacking_.copy(slot, *slice_->unpacking.batches, 2 * content.message + (buffered ? 1 : 0),
                      std::span(buffers).first(count));
    }
  }

  bool advance_sends() {
    bool moved = false;
    for (int slot = 0; (slot = out_.in_second_stage()) >= 0 && channel_->is_sent(slot);) {
      out_.leave();
      moved = true;
    }
    for (bool more = true; more; moved |= more) {
      more = false;
      if (const int slot = out_.enter(); slot >= 0) {
        if (!shortcut(out_, slot, false)) pack(slot);
        more = true;
      }
      if (const int slot = out_.in_first_stage(); slot >= 0 && packing_.is_copied(slot)) {
        const auto at = shortcut(out_, slot, false);
        channel_->send(slot, at ? field(out_, slot).in + *at : channel_->send_buffer(slot),
                       message(out_, slot));
        out_.pass();
        more = true;
      }
    }
    return moved;
  }

  bool advance_receives() {
    bool moved = false;
    for (int slot = 0; (slot = in_.in_first_stage()) >= 0 && channel_->is_received(slot);) {
      if (!shortcut(in_, slot, field(in_, slot).in_place)) unpack(slot);
      in_.pass();
      moved = true;
    }
    for (int slot = 0; (slot = in_.in_second_stage()) >= 0 && unpacking_.is_copied(slot);) {
      in_.leave();
      moved = true;
    }
    for (int slot = 0; (slot = in_.enter()) >= 0;) {
      const auto at = shortcut(in_, slot, field(in_, slot).in_place);
      channel_->receive(slot,
                        at ? field(in_, slot).local_target() + *at : channel_->receive_buffer(slot),
                        message(in_, slot));
      moved = true;
    }
    return moved;
  }

  Resources& resources_;
  FailureState& state_;
  bool any_address_;
  std::vector<int> peers_;
  device::Buffer stored_;
  std::deque<Prepared> slices_;
  Ring out_;
  Ring in_;
  Lane packing_;
  Lane unpacking_;
  std::unique_ptr<transport::Channel> channel_;
  device::Event reached_;

  // The slice under way.
  bool may_move_ = false;
  const Prepared* slice_ = nullptr;
  const Round* round_ = nullptr;
};

}  // namespace

std::unique_ptr<Route> make_polled_network(Resources& resources, const schedule::Plan& plan,
                                           FailureState& state, const std::string& subject) {
  std::unique_ptr<PolledNetwork> route;
  group::all_or_none(resources.world, subject,
                     [&] { route = std::make_unique<PolledNetwork>(resources, plan, state); });
  route->open(plan.rings);
  return route;
}

}  // namespace gridloom::executor
