// The direct route on a GPU. It only enqueues: the kernel performs the protocol.
#include <algorithm>
#include <deque>
#include <utility>

#include "executor/direct/direct.hpp"
#include "executor/failure/guards.hpp"
#include "kernels/gpu/tasks.hpp"
#include "support/integer.hpp"

namespace gridloom::executor {
namespace {

namespace gpu = kernels::gpu;
using kernels::MappedPeer;

/// Beyond this, the few blocks that may wait are too few to copy at full speed.
constexpr std::int64_t most_bytes_in_one_launch = 8 * mib;

std::vector<gpu::CopyRequest> requests_for(const schedule::Step& step,
                                           const schedule::Slice& slice) {
  std::vector<gpu::CopyRequest> requests;
  const auto add = [&](const std::vector<schedule::Transfer>& transfers, int peer) {
    for (const schedule::Transfer& transfer : transfers) {
      requests.push_back({shape_of(transfer, false, step), transfer.buffered, peer});
    }
  };
  for (int p = 0; p < std::ssize(slice.direct); ++p) add(slice.direct[p].sends, p);
  if (!slice.packs_own) add(slice.own, -1);
  return requests;
}

/// The same peers, at the addresses that kernels use.
std::vector<MappedPeer> for_kernels(const Resources& resources, std::vector<MappedPeer> peers) {
  const bool signals_are_pinned = signals_through_host(resources);
  for (MappedPeer& peer : peers) {
    peer.code = device::for_kernels(peer.code);
    if (!signals_are_pinned) continue;
    peer.mine = device::for_kernels(peer.mine);
    peer.theirs = device::for_kernels(peer.theirs);
  }
  return peers;
}

class DeviceDirect final : public Route {
 public:
  DeviceDirect(Resources& resources, FailureState& state, MappedPeers peers)
      : resources_(resources),
        state_(state),
        peers_(std::move(peers)),
        is_coarse_grained_(device::properties(resources.gpu).is_amd) {
    if (resources.time_sliced && !peers_.all().empty()) {
      guard_.emplace(state.status(), *resources.options.timeout);
    }
  }

  std::size_t add(const schedule::Step& step, const schedule::Slice& slice) override {
    const std::vector<gpu::CopyRequest> requests = requests_for(step, slice);
    const std::vector<MappedPeer> peers = peers_.of(step, slice);
    Prepared added{for_kernels(resources_, peers), gpu::TaskTable({requests})};
    added.peers_on_device = gpu::upload(added.peers.data(), peers.size() * sizeof(MappedPeer));
    for (const gpu::CopyRequest& request : requests) added.bytes += request.shape.bytes();

    gpu::Launch& work = added.work = added.table.launch_for(0);
    work.peers = reinterpret_cast<const MappedPeer*>(added.peers_on_device.get());
    work.peer_count = static_cast<int>(peers.size());
    std::copy_n(added.peers.begin(), std::min(work.peer_count, gpu::near_peers),
                work.first_peers.begin());
    work.device_state = state_.device_state();
    work.status = device::for_kernels(&state_.status());
    work.timeout_ns = resources_.timeout_ns();
    work.slice = static_cast<std::uint32_t>(slices_.size());
    work.barrier = step.sync == Sync::barrier;
    work.watched = guard_ && !peers.empty();
    if (guard_) guard_->add(peers);
    slices_.push_back(std::move(added));
    return slices_.size() - 1;
  }

  void begin(const Round& round) override {
    Prepared& slice = slices_[round.slice];
    gpu::Launch& work = slice.work;
    work.fields = round.count;
    work.signature = round.signature;
    work.buffered_fields = 0;
    for (int f = 0; f < round.count; ++f) {
      const Field& field = round.fields[f];
      work.buffers[f] = {field.in, field.local_target()};
      work.buffered_fields |= field.in_place ? 1U << f : 0;
      work.destinations[f] = round.destination(f);
    }

    const auto launch = [&](std::uint32_t phases) {
      work.phases = phases;
      gpu::launch(work, slice.table.blocks_for(work), round.stream);
    };
    if (slice.peers.empty()) {
      if (work.tiles > 0) launch(gpu::write);
    } else if (work.watched) {
      launch(gpu::announce);
      for (const MappedPeer& peer : slice.peers) {
        if (peer.sends) device::wait_until_set(round.stream, &peer.mine->destinations[0]);
      }
      launch(gpu::await_ready);
      launch(gpu::write | gpu::signal_arrived);
      for (const MappedPeer& peer : slice.peers) {
        if (peer.receives) device::wait_until_set(round.stream, &peer.mine->arrived);
      }
      launch(gpu::await_arrived);
    } else if (is_coarse_grained_) {  // Peers see the data only once its kernel has ended.
      launch(gpu::announce | gpu::await_ready);
      if (work.tiles > 0) launch(gpu::write);
      launch(gpu::signal_arrived | gpu::await_arrived);
    } else if (slice.bytes * round.count <= most_bytes_in_one_launch) {
      launch(gpu::announce | gpu::await_ready | gpu::write | gpu::signal_arrived |
             gpu::await_arrived);
    } else {
      launch(gpu::announce | gpu::await_ready);
      launch(gpu::write | gpu::signal_arrived | gpu::await_arrived);
    }
  }

 private:
  struct Prepared {
    std::vector<MappedPeer> peers;
    gpu::TaskTable table;
    device::Buffer peers_on_device{};
    std::int64_t bytes = 0;
    gpu::Launch work{};
  };

  Resources& resources_;
  FailureState& state_;
  MappedPeers peers_;
  bool is_coarse_grained_;
  std::deque<Prepared> slices_;
  std::optional<WaitGuard> guard_;
};

}  // namespace

std::unique_ptr<Route> make_device_direct(Resources& resources, FailureState& state,
                                          MappedPeers peers) {
  return std::make_unique<DeviceDirect>(resources, state, std::move(peers));
}

}  // namespace gridloom::executor
