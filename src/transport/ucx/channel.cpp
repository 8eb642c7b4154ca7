// A plan's messages, as puts between staging slots:
//
//   receiver                          sender
//   has a free slot  --- credit --->  has packed a slot
//                    <---- put -----  waits until the put has landed
//   flushes the GPU  <-- arrival ---  may pack the slot again
//
// A slot is written only against a credit, so credits guard slots across calls too. The nth credit
// that a rank gives a peer is for that peer's nth message to it.
#include <algorithm>
#include <map>

#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "transport/ucx/flusher.hpp"
#include "transport/ucx/slots.hpp"

namespace gridloom::transport::ucx {
namespace {

class UcxChannel final : public Channel {
 public:
  UcxChannel(Fabric& fabric, const ChannelSpec& spec)
      : fabric_(fabric),
        slots_(std::make_shared<Slots>(fabric, spec)),
        flusher_(fabric, slots_->staging) {
    // No peer has more credits out than it has slots.
    constexpr std::size_t deepest_ring = 32;
    const std::size_t most_credits = deepest_ring * spec.peers.size();
    credits_.reserve(most_credits);
    if (!spec.peers.empty()) notes_.emplace(most_credits + spec.receive_slots);
  }
  UcxChannel(const UcxChannel&) = delete;
  UcxChannel& operator=(const UcxChannel&) = delete;

  ~UcxChannel() override {
    if (!is_released_ && (slots_->has_requests() || slots_->has_credit_out())) keep_forever(slots_);
  }

  /// Collective. Connecting takes both ends, so it must not be left to the first call.
  void connect(const std::vector<int>& ranks) {
    const auto addresses = fabric_.world.swap_padded(ranks, fabric_.worker.address());
    const auto cards =
        fabric_.world.swap_padded(ranks, slots_->staging.card(notes_ ? notes_->port() : 0));
    group::all_or_none(fabric_.world, "connecting through UCX", [&] {
      for (std::size_t i = 0; i < ranks.size(); ++i) {
        links_.emplace(ranks[i], Link{Peer(fabric_, ranks[i], addresses[i], cards[i])});
      }
      for (const auto& [rank, link] : links_) link.peer.await(link.peer.flush());
    });
  }

  [[nodiscard]] std::byte* send_buffer(int slot) const override {
    return slots_->staging.data() + slots_->send_offset(slot);
  }
  [[nodiscard]] std::byte* receive_buffer(int slot) const override {
    return slots_->staging.data() + slots_->receive_offset(slot);
  }
  [[nodiscard]] bool reaches_stored() const override { return !fabric_.stages_on_host(); }

  void send(int slot, const std::byte* from, const Message& message) override {
    Link& link = links_.at(message.peer);
    slots_->out[slot] = {Outgoing::packed, &link.peer, from, message, link.messages_sent++};
    advance_send(slot);
  }

  void receive(int slot, std::byte* /*to*/, const Message& message) override {
    Link& link = links_.at(message.peer);
    Incoming& in = slots_->in[slot];
    in = {.is_awaited = true, .peer = &link.peer};
    in.credit = {.kind = Note::credit,
                 .serial = link.credits_given++,
                 .place = slots_->receive_offset(slot),
                 .value = static_cast<std::uint64_t>(message.signature)};
    in.request = link.peer.send(in.credit);
  }

  bool is_sent(int slot) override {
    if (slots_->out[slot].stage != Outgoing::free) advance();
    return slots_->out[slot].stage == Outgoing::free;
  }

  bool is_received(int slot) override {
    Incoming& in = slots_->in[slot];
    if (in.is_awaited || in.request) advance();
    if (in.is_awaited) in.peer->check_connection();
    return in.peer->test(in.request) && !in.is_awaited;
  }

  // No transfer touches the caller's memory, and none starts unless the plan asks.
  void cancel() noexcept override {}

  // A failed plan may have left puts under way. Its slots are safe once every rank's have ended.
  void release() override {
    const auto is_quiet = [&] { return !slots_->has_requests(); };
    bool has_ended = false;
    group::all_or_none(fabric_.world, "releasing a plan",
                       [&] { has_ended = group::wait_until(is_quiet, fabric_.world.timeout()); });
    is_released_ = fabric_.world.all(has_ended);
  }

 private:
  struct Link {
    Peer peer;
    std::uint64_t messages_sent = 0;
    std::uint64_t credits_given = 0;
  };

  void advance() {
    fabric_.worker.progress();
    std::optional<std::int64_t> latest;
    for (const ReceivedNote& received : notes_->collect()) {
      if (received.note.kind == Note::credit) {
        credits_.push_back(received.note);
      } else {
        latest = received.note.place;
        slots_->receiving_at(*latest).is_awaited = false;
      }
    }
    if (latest) flusher_.after_batch(*latest);
    for (int slot = 0; slot < std::ssize(slots_->out); ++slot) advance_send(slot);
  }

  void advance_send(int slot) {
    Outgoing& out = slots_->out[slot];
    if (out.stage == Outgoing::packed) {
      const std::optional<std::int64_t> place = spend_credit(out);
      if (!place) return out.peer->check_connection();
      out.arrival = {.kind = Note::arrival, .place = *place};
      out.request = out.peer->put(*place, out.from, out.message.bytes);
      out.stage = Outgoing::putting;
    }
    if (out.stage == Outgoing::putting && out.peer->test(out.request)) {
      out.request = out.peer->send(out.arrival);
      out.stage = Outgoing::signalling;
    }
    if (out.stage == Outgoing::signalling && out.peer->test(out.request)) {
      out.stage = Outgoing::free;
    }
  }

  /// Where in its peer's staging the message goes, if the peer has said so.
  std::optional<std::int64_t> spend_credit(const Outgoing& out) {
    const auto credit = std::find_if(credits_.begin(), credits_.end(), [&](const Note& note) {
      return note.sender == out.message.peer && note.serial == out.serial;
    });
    if (credit == credits_.end()) return std::nullopt;
    if (credit->value != static_cast<std::uint64_t>(out.message.signature)) {
      throw Mismatch{out.message.peer};
    }
    const std::int64_t place = credit->place;
    credits_.erase(credit);
    return place;
  }

  Fabric& fabric_;
  std::shared_ptr<Slots> slots_;
  Flusher flusher_;
  std::optional<NoteQueue> notes_;
  std::map<int, Link> links_;
  std::vector<Note> credits_;  ///< Received, and not yet spent.
  bool is_released_ = false;
};

}  // namespace

std::unique_ptr<Channel> make_channel(Fabric& fabric, const ChannelSpec& spec) {
  std::unique_ptr<UcxChannel> channel;
  group::all_or_none(fabric.world, "allocating staging memory",
                     [&] { channel = std::make_unique<UcxChannel>(fabric, spec); });
  channel->connect(spec.peers);
  return channel;
}

}  // namespace gridloom::transport::ucx
