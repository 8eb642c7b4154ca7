// A window's writes to other nodes. Data goes by a put that has landed when the call returns, and a
// signal by a note after it. Where UCX cannot write GPU memory, data goes in notes too, and the
// target's host copies it in.
#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <utility>

#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "transport/ucx/flusher.hpp"

namespace gridloom::transport::ucx {
namespace {

constexpr std::int64_t enclosure_bytes = 256 * kib;

/// All of a window that UCX or a peer may touch.
struct Exposed {
  Segment segment;
  device::Buffer bounce;  ///< Pinned, for data that goes in notes.
  Note note{};            ///< The one that is being sent.
};

std::shared_ptr<Exposed> expose(const Fabric& fabric, const RmaChannelSpec& spec) {
  const bool staged = fabric.stages_on_host();
  return std::make_shared<Exposed>(
      Exposed{Segment(fabric, {spec.data, spec.data->data()}, staged ? 0 : spec.data_bytes),
              staged ? device::allocate_pinned(enclosure_bytes) : nullptr});
}

class UcxRmaChannel final : public RmaChannel {
 public:
  UcxRmaChannel(Fabric& fabric, const RmaChannelSpec& spec)
      : fabric_(fabric),
        signals_(spec.signals),
        exposed_(expose(fabric, spec)),
        flusher_(fabric, exposed_->segment),
        stream_(fabric.stages_on_host() ? device::make_stream() : nullptr) {}
  UcxRmaChannel(const UcxRmaChannel&) = delete;
  UcxRmaChannel& operator=(const UcxRmaChannel&) = delete;

  ~UcxRmaChannel() override {
    if (is_in_doubt_) {
      keep_forever(exposed_);
    } else if (!is_released_) {
      fabric_.world.hold_until_freed(exposed_);
    }
  }

  /// Collective. Any rank may become a target, but it is connected to only when it does.
  void introduce() {
    group::Group& world = fabric_.world;
    if (fabric_.addresses.empty())
      fabric_.addresses = world.gather_padded(fabric_.worker.address());
    cards_ = world.gather_padded(exposed_->segment.card(notes_.port()));
  }

  void put(const Put& put, Stream /*stream*/) override {
    if (std::exchange(is_in_doubt_, true)) {
      fail(ErrorKind::invalid_state, "an earlier put into this window failed");
    }
    Link& link = link_to(put.rank);
    if (fabric_.stages_on_host()) {
      enclose(link, put);
    } else if (put.bytes > 0) {
      link.peer.await(link.peer.put(put.to, put.from, put.bytes));
    }
    if (put.signal >= 0)
      send(link, {.kind = Note::signal, .place = put.signal, .value = put.value});
    is_in_doubt_ = false;
  }

  void quiet(Stream /*stream*/) override {
    for (const auto& [rank, link] : links_) link.peer.await(link.peer.flush());
  }

  // Puts have landed already. Notes have too, once the ranks have read as many as they sent.
  void barrier(Stream /*stream*/) override {
    const double timeout = fabric_.world.timeout();
    for (group::IdleTimer timer;;) {
      progress();
      std::array<std::int64_t, 2> sums{unread_, timeout > 0 && timer.idle_seconds() > timeout};
      fabric_.world.reduce(sums, group::Reduction::sum);
      if (sums[0] == 0) break;
      if (sums[1] != 0) fail(ErrorKind::timeout, "earlier puts did not land within the timeout");
    }
    flusher_.after_batch(0);
  }

  // `progress` flushed before it set the signal.
  void acquire(Stream /*stream*/) override {}

  void progress() override {
    fabric_.worker.progress();
    std::vector<ReceivedNote>& all = notes_.collect();
    if (!all.empty()) flusher_.after_batch(0);
    for (ReceivedNote& received : all) {
      Inbox& inbox = inboxes_[received.note.sender];
      inbox.early.emplace(received.note.serial, std::move(received));
      while (const auto next = inbox.early.extract(inbox.next_serial)) {
        read(next.mapped());
        ++inbox.next_serial;
      }
    }
  }

  void release() override {
    is_in_doubt_ = !fabric_.world.all(!is_in_doubt_);
    is_released_ = true;
  }

 private:
  struct Link {
    Peer peer;
    std::uint64_t notes_sent = 0;
  };

  /// Puts one sender's notes in order.
  struct Inbox {
    std::uint64_t next_serial = 0;
    std::map<std::uint64_t, ReceivedNote> early;
  };

  Link& link_to(int rank) {
    if (const auto known = links_.find(rank); known != links_.end()) return known->second;
    Link link{Peer(fabric_, rank, fabric_.addresses[rank], cards_[rank])};
    return links_.emplace(rank, std::move(link)).first->second;
  }

  void send(Link& link, const Note& note, std::span<const std::byte> payload = {}) {
    exposed_->note = note;
    exposed_->note.serial = link.notes_sent++;
    link.peer.await(link.peer.send(exposed_->note, payload));
    ++unread_;
  }

  void enclose(Link& link, const Put& put) {
    for (std::int64_t done = 0; done < put.bytes; done += enclosure_bytes) {
      const std::span piece(exposed_->bounce.get(), std::min(enclosure_bytes, put.bytes - done));
      copy(piece.data(), put.from + done, std::ssize(piece));
      send(link, {.kind = Note::data, .place = put.to + done}, piece);
    }
  }

  void read(const ReceivedNote& received) {
    const Note& note = received.note;
    if (note.kind == Note::data) {
      copy(exposed_->segment.data() + note.place, received.payload.data(),
           std::ssize(received.payload));
    } else {
      auto* const word = reinterpret_cast<std::uint64_t*>(signals_->data() + note.place);
      std::atomic_ref(*word).store(note.value, std::memory_order_release);
    }
    --unread_;
  }

  void copy(std::byte* to, const std::byte* from, std::int64_t bytes) const {
    device::copy(to, from, bytes, device::stream_of(stream_));
    device::synchronize(device::stream_of(stream_));
  }

  Fabric& fabric_;
  std::shared_ptr<symmetric::HeapBlock> signals_;
  std::shared_ptr<Exposed> exposed_;
  Flusher flusher_;
  device::OwnedStream stream_;
  NoteQueue notes_{0};
  std::vector<std::string> cards_;
  std::map<int, Link> links_;
  std::map<int, Inbox> inboxes_;
  std::int64_t unread_ = 0;   ///< Notes that this rank has sent, less those that it has read.
  bool is_in_doubt_ = false;  ///< A put failed, and may still be under way.
  bool is_released_ = false;
};

}  // namespace

std::unique_ptr<RmaChannel> make_rma_channel(Fabric& fabric, const RmaChannelSpec& spec) {
  std::unique_ptr<UcxRmaChannel> remote;
  group::all_or_none(fabric.world, "Window",
                     [&] { remote = std::make_unique<UcxRmaChannel>(fabric, spec); });
  remote->introduce();
  return remote;
}

}  // namespace gridloom::transport::ucx
