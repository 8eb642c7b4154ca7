// The direct route on the host. A copy serves whichever peers are ready, a batch at a time. A fused
// transform waits for all of them, since each tile goes to many.
#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <span>
#include <utility>

#include "executor/direct/direct.hpp"
#include "group/progress.hpp"
#include "kernels/host/host_sums.hpp"
#include "kernels/host_fft/transform.hpp"
#include "support/integer.hpp"

namespace gridloom::executor {
namespace {

using kernels::Destination;
using kernels::FailureCode;
using kernels::MappedPeer;
using kernels::Target;
using kernels::Transform;

class HostDirect final : public Route {
 public:
  HostDirect(Resources& resources, FailureState& state, MappedPeers peers,
             kernels::Transforms* kernels)
      : resources_(resources),
        state_(state),
        peers_(std::move(peers)),
        kernels_(kernels),
        targets_(Target::first_peer + peers_.all().size()) {}

  std::size_t add(const schedule::Step& step, const schedule::Slice& slice) override {
    Prepared& added = slices_.emplace_back();
    added.is_barrier = step.sync == Sync::barrier;
    if (step.stores_results()) added.transform = kernels_->plan(step, slice);

    // Between batches, other peers and the network get their turn.
    const std::int64_t batch_cells = mib * resources_.pool.size() / step.element_bytes;
    std::vector<kernels::Batch> batches;
    const auto add_batches = [&](const std::vector<schedule::Transfer>& transfers) -> Batches {
      const std::size_t first = batches.size() / 2;
      if (added.transform) return {};
      for (const auto& group : schedule::regroup(transfers, batch_cells)) {
        for (const bool is_buffered : {false, true}) {
          kernels::Batch& batch = batches.emplace_back();
          for (const auto& part : group) batch.push_back(shape_of(part, is_buffered, step));
        }
      }
      return {first, batches.size() / 2};
    };
    added.own = add_batches(slice.own);
    for (const MappedPeer& peer : peers_.of(step, slice)) {
      added.peers.push_back({peer, add_batches(slice.direct[added.peers.size()].sends)});
    }
    added.copies = prepare(resources_, batches, step.sent_bytes(), nullptr);
    if (!step.sums.empty()) added.sums.emplace(step.sums, resources_.pool);
    return slices_.size() - 1;
  }

  void begin(const Round& round) override {
    round_ = &round;
    slice_ = &slices_[round.slice];
    slice_->own.restart();
    waves_left_ = slice_->transform ? slice_->transform->waves() * round.count : 0;
    for (Peer& peer : slice_->peers) {
      peer.batches.restart();
      peer.sending = peer.sends;
      peer.receiving = peer.receives;
      if (!peer.receives) continue;
      // The release orders this rank's earlier use of the memory, and the other destinations.
      for (int f = 1; f < round.count; ++f) peer.theirs->destinations[f] = round.destination(f);
      store_release(peer.theirs->destinations[0], round.destination(0));
    }
  }

  bool advance() override {
    bool moved = false;
    const bool may_write = !(slice_->is_barrier || waves_left_ > 0) || all_ready();
    if (may_write && waves_left_ > 0) {
      transform_wave();
      moved = true;
    }
    for (Peer& peer : slice_->peers) {
      if (peer.sending && may_write && waves_left_ == 0) moved |= send(peer);
      if (peer.receiving) moved |= receive(peer);
    }
    if (slice_->own.is_done()) return moved;
    copy(slice_->own, [&](int f) {
      return std::pair(round_->fields[f].local_target(), round_->fields[f].in_place);
    });
    ++slice_->own.next;
    return true;
  }

  [[nodiscard]] bool is_done() const override {
    const auto is_busy = [](const Peer& peer) { return peer.sending || peer.receiving; };
    return waves_left_ == 0 && slice_->own.is_done() &&
           std::ranges::none_of(slice_->peers, is_busy);
  }

  void end(const Round& round) override {
    if (!slice_->sums) return;
    const std::array buffers = buffers_for_sums(round);
    slice_->sums->run(std::span(buffers).first(round.count));
  }

  // A peer that is not even ready is more likely the cause than one that waits in its turn.
  [[nodiscard]] std::optional<int> awaited() const override {
    std::optional<int> rank;
    for (const Peer& peer : slice_->peers) {
      if (peer.sending && load_acquire(peer.mine->destinations[0]) == 0) return peer.label;
      if (peer.receiving) rank = peer.label;
    }
    return rank;
  }

  void abandon(FailureCode code) noexcept override {
    std::atomic_ref(state_.status().code).store(code.word());
    // A peer now either sees the failure code or is seen writing, which takes it one batch or wave.
    group::IdleTimer timer;
    for (const MappedPeer& peer : peers_.all()) {
      while (std::atomic_ref(peer.theirs->writing).load() != 0) {
        const double idle = timer.idle_seconds();
        if (idle > 10) return;
        group::pause(idle);
      }
    }
  }

 private:
  /// Copy `2b` takes batch `b` into the array, and copy `2b + 1` into the workspace.
  struct Batches {
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t next = 0;
    void restart() { next = first; }
    [[nodiscard]] bool is_done() const { return next == end; }
  };

  struct Peer : MappedPeer {
    Batches batches;
    bool sending = false;
    bool receiving = false;
  };

  struct Prepared {
    bool is_barrier = false;
    std::unique_ptr<Transform> transform;
    std::unique_ptr<kernels::Batches> copies;
    std::optional<kernels::HostSums> sums;
    Batches own;
    std::vector<Peer> peers;
  };

  /// `target_of(field)` says where a field goes, and whether it is buffered there.
  template <class TargetOf>
  void copy(const Batches& batches, const TargetOf& target_of) {
    for (const bool is_buffered : {false, true}) {
      std::size_t count = 0;
      for (int f = 0; f < round_->count; ++f) {
        const auto [to, buffers] = target_of(f);
        if (buffers == is_buffered) buffers_[count++] = {round_->fields[f].in, to};
      }
      if (count == 0) continue;
      slice_->copies->run(2 * batches.next + (is_buffered ? 1 : 0), {buffers_.data(), count}, {});
    }
  }

  /// A peer cannot complete a call before it is written to, so any failure concerns this call.
  [[nodiscard]] bool is_ready(const MappedPeer& peer) const {
    if (const kernels::Word code = load_acquire(*peer.code)) throw Failure{FailureCode::from(code)};
    const kernels::Word ready = load_acquire(peer.mine->destinations[0]);
    if (ready != 0 && Destination::from(ready).signature != round_->signature) {
      throw Failure{{FailureCode::field_count, peer.label}};
    }
    return ready != 0;
  }

  [[nodiscard]] bool all_ready() const {
    bool all = true;
    for (const Peer& peer : slice_->peers) {
      if (peer.sending) all &= is_ready(peer);
    }
    return all;
  }

  /// Calls `write`, unless one of `peers` that this rank sends to has failed.
  template <class Write>
  static void write_to(std::span<const Peer> peers, const Write& write) {
    kernels::Word code = 0;
    for (const Peer& peer : peers) {
      if (!peer.sends || code != 0) continue;
      // Sequentially consistent, like their counterparts in `abandon`.
      std::atomic_ref(peer.mine->writing).store(1);
      code = std::atomic_ref(const_cast<kernels::Word&>(*peer.code)).load();
    }
    if (code == 0) write();
    for (const Peer& peer : peers) store_release(peer.mine->writing, 0);
    if (code != 0) throw Failure{FailureCode::from(code)};
  }

  void transform_wave() {
    const std::size_t waves = slice_->transform->waves();
    const std::size_t done = waves * round_->count - waves_left_--;
    const Field& field = round_->fields[done / waves];
    targets_[Target::own] = field.local_target();
    targets_[Target::slice_buffer] = field.slice_buffer;
    std::size_t target = Target::first_peer;
    for (const Peer& peer : slice_->peers) {
      const auto offset = peer.sends ? destination(peer, done / waves).offset : 0;
      targets_[target++] = peer.window + offset;
    }
    write_to(slice_->peers, [&] { slice_->transform->run(done % waves, field.in, targets_); });
  }

  static Destination destination(const Peer& peer, std::size_t field) {
    return Destination::from(peer.mine->destinations[field]);
  }

  bool send(Peer& peer) {
    if (!is_ready(peer)) return false;
    if (!peer.batches.is_done()) {
      write_to({&peer, 1}, [&] {
        copy(peer.batches, [&](int f) {
          const Destination place = destination(peer, f);
          return std::pair(peer.window + place.offset, place.buffered);
        });
      });
      ++peer.batches.next;
    }
    if (peer.batches.is_done()) {
      // The release orders the data, whose streaming stores are already fenced, and the clearing.
      store_release(peer.mine->destinations[0], 0);
      store_release(peer.theirs->arrived, 1);
      peer.sending = false;
    }
    return true;
  }

  static bool receive(Peer& peer) {
    // The failure code is read first: the peer may have signalled this slice, and failed later.
    const kernels::Word code = load_acquire(*peer.code);
    if (load_acquire(peer.mine->arrived) == 0) {
      if (code != 0) throw Failure{FailureCode::from(code)};
      return false;
    }
    store_release(peer.mine->arrived, 0);
    peer.receiving = false;
    return true;
  }

  Resources& resources_;
  FailureState& state_;
  MappedPeers peers_;
  kernels::Transforms* kernels_;
  std::deque<Prepared> slices_;
  std::vector<std::byte*> targets_;
  std::array<kernels::Buffers, kernels::max_fields> buffers_;

  // The slice under way.
  const Round* round_ = nullptr;
  Prepared* slice_ = nullptr;
  std::size_t waves_left_ = 0;  ///< Of all fields.
};

}  // namespace

std::unique_ptr<Route> make_host_direct(Resources& resources, FailureState& state,
                                        MappedPeers peers, kernels::Transforms* kernels) {
  return std::make_unique<HostDirect>(resources, state, std::move(peers), kernels);
}

}  // namespace gridloom::executor
