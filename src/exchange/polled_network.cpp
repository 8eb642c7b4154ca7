#include <array>
#include <utility>

#include "exchange/network.hpp"
#include "exchange/ring.hpp"
#include "group/agreement.hpp"

namespace gridloom::exchange {
namespace {

/// Where one direction's copies run. On the host they are complete at once. On a GPU they have a
/// stream of their own, so that no waiting kernel holds them up.
class Lane {
 public:
  Lane(int slots, bool on_device) {
    if (!on_device || slots == 0) return;
    stream_ = device::make_stream();
    for (int slot = 0; slot < slots; ++slot) events_.push_back(device::make_event());
  }

  void copy(int slot, const copy::Batches& copies, std::size_t batch,
            std::span<const copy::Buffers> fields) const {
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

/// One direction's chunks under one striding. Only where they lie differs from the planned ones.
struct Prepared {
  std::vector<Chunk> chunks;
  std::unique_ptr<copy::Batches> copies;
};

class PolledNetwork final : public Route {
 public:
  PolledNetwork(Site& site, const Wiring& wiring, Health& health, int most_fields,
                std::int64_t chunk_bytes)
      : health_(health),
        any_address_(site.carrier.abilities().any_address),
        chunk_bytes_(chunk_bytes),
        out_(sends_.emplace_back(prepare_sends(site, wiring)).chunks, chunk_bytes, most_fields),
        in_(receives_.emplace_back(prepare_receives(site, wiring)).chunks, chunk_bytes,
            most_fields),
        packing_(out_.slots(), site.on_device()),
        unpacking_(in_.slots(), site.on_device()) {
    for (const Peer& peer : wiring.network) peers_.push_back(peer.rank);
    if (site.on_device() && !peers_.empty()) reached_ = device::make_event();
  }

  void add_striding(const Site& site, const Wiring& wiring) override {
    sends_.push_back(prepare_sends(site, wiring));
    receives_.push_back(prepare_receives(site, wiring));
  }

  void open(transport::Carrier& carrier) {
    channel_ = carrier.open_channel(
        {health_.plan(), peers_, out_.slots(), in_.slots(), common_slot_bytes(out_, in_)});
  }

  void begin(const Round& round) override {
    round_ = &round;
    out_.restart(round.count);
    in_.restart(round.count);
    if (peers_.empty()) return;
    health_.check_notices(peers_);
    if (reached_) device::record(reached_, round.stream);
    may_move_ = !reached_;
  }

  bool advance() override {
    if (is_done()) return false;
    // On a GPU, the earlier work in the caller's stream comes first.
    may_move_ = may_move_ || device::is_complete(reached_);
    bool moved = false;
    if (may_move_) {
      moved |= advance_receives();
      moved |= advance_sends();
    }
    // A peer that failed may have let go of memory that it was sending, hence the last look.
    if (!moved || is_done()) health_.check_notices(peers_);
    return moved;
  }

  [[nodiscard]] bool is_done() const override { return out_.is_done() && in_.is_done(); }

  [[nodiscard]] std::optional<int> awaited() const override {
    if (const int slot = in_.in_first_stage(); slot >= 0) return in_.chunk(slot).peer;
    if (const int slot = out_.in_second_stage(); slot >= 0) return out_.chunk(slot).peer;
    return std::nullopt;
  }

  void abandon(copy::Verdict verdict) noexcept override {
    health_.notify(peers_, verdict);
    channel_->cancel();
    try {
      packing_.drain();
      unpacking_.drain();
    } catch (const Error&) {  // A GPU that has failed copies nothing more.
    }
  }

  void release() override { channel_->release(); }

  [[nodiscard]] std::int64_t staging_bytes() const override { return staging_bytes_of(out_, in_); }

 private:
  [[nodiscard]] Prepared prepare_sends(const Site& site, const Wiring& wiring) const {
    Chunks chunks = chunks_to_send(wiring, chunk_bytes_, site.world.rank(), site.world.size());
    return {std::move(chunks.all), prepare(site, chunks.batches, 0, nullptr)};
  }

  [[nodiscard]] Prepared prepare_receives(const Site& site, const Wiring& wiring) const {
    Chunks chunks = chunks_to_receive(wiring, chunk_bytes_, site.world.rank(), site.world.size());
    return {std::move(chunks.all),
            prepare(site, chunks.batches, wiring.sent_bytes, health_.tally())};
  }

  [[nodiscard]] const Prepared& prepared(const Ring& ring) const {
    return (&ring == &out_ ? sends_ : receives_)[round_->striding];
  }

  [[nodiscard]] transport::Message message(const Ring& ring, int slot) const {
    return {ring.chunk(slot).peer, ring.chunk(slot).bytes * ring.parcel(slot).fields,
            round_->signature};
  }

  /// Where in its field a message lies, if it can skip its slot. Small ones gain nothing by that,
  /// and in a slot they are safe from the caller if the plan fails.
  [[nodiscard]] std::optional<std::int64_t> shortcut(const Ring& ring, int slot,
                                                     bool parked) const {
    const Chunk& chunk = prepared(ring).chunks[ring.parcel(slot).chunk];
    const bool worthwhile = ring.parcel(slot).fields == 1 && chunk.bytes >= 16 * kib;
    return any_address_ && worthwhile ? chunk.contiguous_at[parked ? 1 : 0] : std::nullopt;
  }

  [[nodiscard]] const Field& field(const Ring& ring, int slot, int f = 0) const {
    return round_->fields[ring.parcel(slot).first_field + f];
  }

  void pack(int slot) const {
    std::array<copy::Buffers, copy::max_fields> buffers;
    const Parcel& parcel = out_.parcel(slot);
    for (int f = 0; f < parcel.fields; ++f) {
      buffers[f] = {field(out_, slot, f).in,
                    channel_->send_buffer(slot) + f * out_.chunk(slot).bytes};
    }
    packing_.copy(slot, *prepared(out_).copies, parcel.chunk,
                  std::span(buffers).first(parcel.fields));
  }

  void unpack(int slot) const {
    const Parcel& parcel = in_.parcel(slot);
    for (const bool parked : {false, true}) {
      std::array<copy::Buffers, copy::max_fields> buffers;
      std::size_t count = 0;
      for (int f = 0; f < parcel.fields; ++f) {
        if (field(in_, slot, f).in_place != parked) continue;
        buffers[count++] = {channel_->receive_buffer(slot) + f * in_.chunk(slot).bytes,
                            field(in_, slot, f).local_target()};
      }
      unpacking_.copy(slot, *prepared(in_).copies, 2 * parcel.chunk + (parked ? 1 : 0),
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

  Health& health_;
  bool any_address_;
  std::int64_t chunk_bytes_;
  std::vector<int> peers_;
  // By striding.
  std::vector<Prepared> sends_;
  std::vector<Prepared> receives_;
  Ring out_;
  Ring in_;
  Lane packing_;
  Lane unpacking_;
  std::unique_ptr<transport::Channel> channel_;
  device::Event reached_;
  bool may_move_ = false;
  const Round* round_ = nullptr;
};

}  // namespace

std::unique_ptr<Route> make_polled_network(Site& site, const Wiring& wiring, Health& health,
                                           int most_fields, const std::string& subject) {
  const std::int64_t asked = *site.options.chunk_bytes;
  const std::int64_t chunk_bytes = asked > 0 ? asked : site.carrier.abilities().chunk_bytes;
  std::unique_ptr<PolledNetwork> route;
  group::all_or_none(site.world, subject, [&] {
    route = std::make_unique<PolledNetwork>(site, wiring, health, most_fields, chunk_bytes);
  });
  route->open(site.carrier);
  return route;
}

}  // namespace gridloom::exchange
