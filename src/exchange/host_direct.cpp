// The direct route on the host. It serves whichever peers are ready, a slice at a time.
#include <algorithm>
#include <utility>

#include "exchange/direct.hpp"
#include "geometry/boxes.hpp"
#include "group/progress.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {
namespace {

using copy::Landing;
using copy::Port;
using copy::Verdict;

/// What each of a producer's tiles holds of `transfers`.
std::vector<std::vector<Transfer>> by_tile(const std::vector<Transfer>& transfers,
                                           const std::vector<Producer::Tile>& tiles) {
  using namespace geometry;
  std::vector<std::vector<Transfer>> groups(transfers.empty() ? 0 : tiles.size());
  for (const Transfer& transfer : transfers) {
    for (std::size_t t = 0; t < tiles.size(); ++t) {
      const Box tile = shifted(tiles[t].cells, negated(transfer.corner));
      const Box common = intersection(whole(transfer.extents), tile);
      if (common.empty()) continue;
      Transfer& part = groups[t].emplace_back(transfer.part(common));
      part.from = tiles[t].view.at(shifted(common, negated(tile.lo)).lo);
    }
  }
  return groups;
}

class HostDirect final : public Route {
 public:
  HostDirect(Site& site, const Wiring& wiring, Health& health, Ports ports)
      : health_(health),
        ports_(std::move(ports)),
        barrier_(wiring.sync == Sync::barrier),
        producer_(wiring.producer),
        peers_(wiring.direct.size()) {
    add_striding(site, wiring);
  }

  // Every striding comes to the same slices.
  void add_striding(const Site& site, const Wiring& wiring) override {
    // Between slices, other peers and the network get their turn.
    const std::int64_t slice_bytes = mib * site.pool.size();
    const auto tiles = producer_ != nullptr ? producer_->tiles() : std::vector<Producer::Tile>();
    const auto slice = [&](const std::vector<Transfer>& transfers) {
      return producer_ != nullptr ? by_tile(transfers, tiles)
                                  : regroup(transfers, slice_bytes / wiring.element_bytes);
    };
    std::vector<copy::Batch> batches;
    own_ = add_slices(wiring, slice(wiring.own), batches);
    for (std::size_t p = 0; p < peers_.size(); ++p) {
      peers_[p].slices = add_slices(wiring, slice(wiring.direct[p].sends), batches);
    }
    copies_.push_back(prepare(site, batches, wiring.sent_bytes, nullptr));
  }

  void begin(const Round& round) override {
    round_ = &round;
    own_.next = own_.first;
    produced_ = 0;
    for (std::size_t p = 0; p < peers_.size(); ++p) {
      const Port& port = ports_.all[p];
      peers_[p].slices.next = peers_[p].slices.first;
      peers_[p].sending = port.sends;
      peers_[p].receiving = port.receives;
      if (!port.receives) continue;
      // The release orders this rank's earlier use of the memory, and the other landings.
      for (int f = 1; f < round.count; ++f) port.theirs->landings[f] = round.landing(f);
      store_release(port.theirs->landings[0], round.landing(0));
    }
  }

  bool advance() override {
    bool moved = produce();
    const bool may_write = !barrier_ || all_ready();
    for (std::size_t p = 0; p < peers_.size(); ++p) {
      if (peers_[p].sending && may_write) moved |= send(ports_.all[p], peers_[p]);
      if (peers_[p].receiving) moved |= receive(ports_.all[p], peers_[p]);
    }
    if (!has_input(own_)) return moved;
    for (int f = 0; f < round_->count; ++f) {
      write(own_, f, round_->fields[f].local_target(), round_->fields[f].in_place);
    }
    ++own_.next;
    return true;
  }

  [[nodiscard]] bool is_done() const override {
    return own_.is_done() && std::none_of(peers_.begin(), peers_.end(), [](const Progress& peer) {
             return peer.sending || peer.receiving;
           });
  }

  // A peer that is not even ready is more likely the cause than one that waits in its turn.
  [[nodiscard]] std::optional<int> awaited() const override {
    std::optional<int> rank;
    for (std::size_t p = 0; p < peers_.size(); ++p) {
      const Port& port = ports_.all[p];
      if (peers_[p].sending && load_acquire(port.mine->landings[0]) == 0) return port.label;
      if (peers_[p].receiving) rank = port.label;
    }
    return rank;
  }

  void abandon(Verdict verdict) noexcept override {
    std::atomic_ref(health_.status().verdict).store(verdict.word());
    // A peer now either sees the verdict or is seen writing, which takes it one slice.
    group::Patience patience;
    for (const Port& port : ports_.all) {
      while (std::atomic_ref(port.theirs->writing).load() != 0) {
        const double idle = patience.idle_seconds();
        if (idle > 10) return;
        group::pause(idle);
      }
    }
  }

 private:
  /// Slice `s` is batch `2s` into the array, and `2s + 1` into the workspace.
  struct Slices {
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t next = 0;
    [[nodiscard]] bool is_done() const { return next == end; }
  };

  struct Progress {
    Slices slices;
    bool sending = false;
    bool receiving = false;
  };

  static Slices add_slices(const Wiring& wiring, const std::vector<std::vector<Transfer>>& slices,
                           std::vector<copy::Batch>& batches) {
    const std::size_t first = batches.size() / 2;
    for (const std::vector<Transfer>& slice : slices) {
      for (const bool parked : {false, true}) {
        copy::Batch& batch = batches.emplace_back();
        for (const Transfer& part : slice) batch.push_back(wiring.shape(part, parked));
      }
    }
    return {first, batches.size() / 2, first};
  }

  /// Whether there is a next slice, and its input exists.
  [[nodiscard]] bool has_input(const Slices& slices) const {
    return !slices.is_done() && (producer_ == nullptr || slices.next - slices.first < produced_);
  }

  /// Has the next tile made, if one is wanted and nobody still needs the last.
  bool produce() {
    if (producer_ == nullptr || has_input(own_)) return false;
    bool wanted = !own_.is_done();
    for (const Progress& peer : peers_) {
      if (has_input(peer.slices)) return false;
      wanted |= !peer.slices.is_done();
    }
    if (wanted) tile_ = producer_->produce(produced_++);
    return wanted;
  }

  void write(const Slices& slices, int field, std::byte* to, bool parked) const {
    const copy::Buffers buffers{producer_ != nullptr ? tile_ : round_->fields[field].in, to};
    copies_[round_->striding]->run(2 * slices.next + (parked ? 1 : 0), {&buffers, 1}, {});
  }

  /// A peer cannot complete a call before it is written to, so any verdict concerns this call.
  [[nodiscard]] bool is_ready(const Port& port) const {
    if (const copy::Word verdict = load_acquire(*port.verdict))
      throw Failure{Verdict::from(verdict)};
    const copy::Word ready = load_acquire(port.mine->landings[0]);
    if (ready != 0 && Landing::from(ready).signature != round_->signature) {
      throw Failure{{Verdict::field_count, port.label}};
    }
    return ready != 0;
  }

  [[nodiscard]] bool all_ready() const {
    bool all = true;
    for (std::size_t p = 0; p < peers_.size(); ++p) {
      if (peers_[p].sending) all &= is_ready(ports_.all[p]);
    }
    return all;
  }

  bool send(const Port& port, Progress& peer) {
    if (!is_ready(port)) return false;
    if (!peer.slices.is_done()) {
      if (!has_input(peer.slices)) return false;
      // Sequentially consistent, like their counterparts in `abandon`.
      std::atomic_ref(port.mine->writing).store(1);
      const copy::Word verdict = std::atomic_ref(const_cast<copy::Word&>(*port.verdict)).load();
      for (int f = 0; f < round_->count && verdict == 0; ++f) {
        const Landing landing = Landing::from(port.mine->landings[f]);
        write(peer.slices, f, port.window + landing.offset, landing.parked);
      }
      store_release(port.mine->writing, 0);
      if (verdict != 0) throw Failure{Verdict::from(verdict)};
      ++peer.slices.next;
    }
    if (peer.slices.is_done()) {
      // The release orders the data, whose streaming stores are already fenced, and the clearing.
      store_release(port.mine->landings[0], 0);
      store_release(port.theirs->arrived, 1);
      peer.sending = false;
    }
    return true;
  }

  static bool receive(const Port& port, Progress& peer) {
    // The verdict is read first: the peer may have signalled this call and failed in its next.
    const copy::Word verdict = load_acquire(*port.verdict);
    if (load_acquire(port.mine->arrived) == 0) {
      if (verdict != 0) throw Failure{Verdict::from(verdict)};
      return false;
    }
    store_release(port.mine->arrived, 0);
    peer.receiving = false;
    return true;
  }

  Health& health_;
  Ports ports_;
  bool barrier_;
  Producer* producer_;
  std::size_t produced_ = 0;
  const std::byte* tile_ = nullptr;
  std::vector<std::unique_ptr<copy::Batches>> copies_;  ///< By striding.
  const Round* round_ = nullptr;
  Slices own_;
  std::vector<Progress> peers_;
};

}  // namespace

std::unique_ptr<Route> make_host_direct(Site& site, const Wiring& wiring, Health& health,
                                        Ports ports) {
  return std::make_unique<HostDirect>(site, wiring, health, std::move(ports));
}

}  // namespace gridloom::exchange
