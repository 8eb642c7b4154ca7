// The direct route on a GPU. It only enqueues: the kernel performs the protocol.
#include <algorithm>
#include <deque>
#include <optional>
#include <span>
#include <utility>

#include "executor/direct/direct.hpp"
#include "executor/failure/guards.hpp"
#include "kernels/gpu/gpu_sums.hpp"
#include "kernels/gpu/tasks.hpp"
#include "support/integer.hpp"

namespace gridloom::executor {
namespace {

namespace gpu = kernels::gpu;
namespace gpu_fft = kernels::gpu_fft;
using kernels::MappedPeer;

/// Beyond this, the few blocks that may wait are too few to copy at full speed.
constexpr std::int64_t most_bytes_in_one_launch = 8 * mib;

constexpr std::uint32_t before_writing = gpu::announce | gpu::await_ready;
constexpr std::uint32_t after_writing = gpu::signal_arrived | gpu::await_arrived;

std::vector<gpu::CopyRequest> requests_for(const schedule::Step& step,
                                           const schedule::Slice& slice) {
  std::vector<gpu::CopyRequest> requests;
  if (step.stores_results()) return requests;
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

gpu_fft::Call call_for(const Round& round, FailureState& state) {
  gpu_fft::Call call{.field_count = round.count, .state = state.device_state()};
  for (int f = 0; f < round.count; ++f) {
    const Field& field = round.fields[f];
    call.fields[f] = {field.in, field.local_target(), field.slice_buffer};
  }
  return call;
}

class DeviceLocal final : public Route {
 public:
  DeviceLocal(FailureState& state, gpu_fft::Transforms& kernels)
      : state_(state), kernels_(kernels) {}

  std::size_t add(const schedule::Step& step, const schedule::Slice& slice) override {
    return kernels_.add(step, slice);
  }
  void begin(const Round& round) override {
    kernels_.run(round.slice, call_for(round, state_), round.stream);
  }

 private:
  FailureState& state_;
  gpu_fft::Transforms& kernels_;
};

class DeviceDirect final : public Route {
 public:
  DeviceDirect(Resources& resources, FailureState& state, MappedPeers peers,
               gpu_fft::Transforms* kernels)
      : resources_(resources),
        state_(state),
        peers_(std::move(peers)),
        kernels_(kernels),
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
    if (step.stores_results()) added.transform = kernels_->add(step, slice);
    if (!step.sums.empty()) added.sums.emplace(step.sums, state_.device_state());
    added.has_network = !slice.network.empty();
    added.is_apart_from_last =
        !slices_.empty() &&
        std::ranges::find_first_of(peers, slices_.back().peers, {}, &MappedPeer::label,
                                   &MappedPeer::label) == peers.end();

    gpu::Launch& work = added.work = added.table.launch_for(0);
    work.peers = reinterpret_cast<const MappedPeer*>(added.peers_on_device.get());
    work.peer_count = static_cast<int>(peers.size());
    std::copy_n(added.peers.begin(), std::min(work.peer_count, gpu::near_peers),
                work.first_peers.begin());
    work.device_state = state_.device_state();
    work.status = device::for_kernels(&state_.status());
    work.timeout_ns = resources_.timeout_ns();
    work.slice = static_cast<std::uint32_t>(slices_.size());
    work.starts_early = starts_early_;
    work.barrier = step.sync == Sync::barrier;
    work.watched = guard_ && !peers.empty();
    work.is_within_gpu = resources_.gpu_sharing.ranks == resources_.world.size() &&
                         !signals_through_host(resources_);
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
    if (slice.sums) {
      const std::array buffers = buffers_for_sums(round);
      slice.sums->begin(std::span(buffers).first(round.count));
    }

    if (slice.peers.empty()) {
      write(slice, round);
    } else if (work.watched) {
      exchange_with_stream_waits(slice, round);
    } else if (slice.transform || is_coarse_grained_ || work.tiles == 0) {
      // Where memory is coarse-grained, peers see the data only once its kernel has ended.
      exchange_between_signals(slice, round);
    } else if (slice.bytes * round.count <= most_bytes_in_one_launch) {
      copy(slice, before_writing | gpu::write | after_writing, round);
    } else {
      begin_with(slice, before_writing);
      copy(slice, gpu::write | after_writing, round);
    }
    if (!round.is_followed) launch_signals(round.stream);
  }

  void end(const Round& round) override {
    if (auto& sums = slices_[round.slice].sums) sums->end(round.stream);
  }

 private:
  struct Prepared {
    std::vector<MappedPeer> peers;
    gpu::TaskTable table;
    device::Buffer peers_on_device{};
    std::int64_t bytes = 0;
    std::optional<std::size_t> transform{};  ///< A slice that has one has nothing to copy.
    std::optional<kernels::GpuSums> sums{};
    bool has_network = false;
    bool is_apart_from_last = false;  ///< It shares no peer with the slice that was added before.
    gpu::Launch work{};
  };

  // Phases that write nothing are kept, so that they can share a launch with what follows.

  void end_with(const Prepared& slice, std::uint32_t phases) {
    signals_.ending = slice.work;
    signals_.ending.phases = phases;
    signals_.are_independent = phases == after_writing && !slice.work.watched && slice.transform;
  }

  void begin_with(const Prepared& slice, std::uint32_t phases) {
    signals_.beginning = slice.work;
    signals_.beginning.phases = phases;
    signals_.are_independent &= slice.is_apart_from_last && phases == before_writing;
  }

  void launch_signals(Stream stream) {
    if (!signals_.is_empty()) gpu::launch(std::exchange(signals_, {}), starts_early_, stream);
  }

  void copy(Prepared& slice, std::uint32_t phases, const Round& round) {
    launch_signals(round.stream);
    slice.work.phases = phases;
    const int blocks = slice.table.blocks_for(slice.work);
    if (!slice.sums) return gpu::launch(slice.work, blocks, round.stream);
    // A halo is in place only if it adds, and its sums then read the blocks where they are
    // buffered.
    const auto is_copied_out = [](const Field& f) { return f.buffers_direct && !f.in_place; };
    const bool completes =
        (phases & gpu::await_arrived) != 0 && !slice.has_network &&
        std::ranges::none_of(std::span(round.fields).first(round.count), is_copied_out);
    slice.sums->launch_with(slice.work, blocks, completes, round.stream);
  }

  void write(Prepared& slice, const Round& round) {
    if (!slice.transform) {
      return slice.work.tiles > 0 ? copy(slice, gpu::write, round) : launch_signals(round.stream);
    }
    if (is_coarse_grained_ || !kernels_->can_signal(*slice.transform, round.count)) {
      launch_signals(round.stream);
    }
    gpu_fft::Call call = call_for(round, state_);
    call.peers = slice.work.peers;
    call.peer_count = slice.work.peer_count;
    call.signature = round.signature;
    call.signals = std::exchange(signals_, {});
    try {
      kernels_->run(*slice.transform, call, round.stream);
    } catch (...) {
      take_back_offers(call.signals.ending, slice, round.stream);
      throw;
    }
  }

  /// Fails the plan in stream order. Its next waits then take back what this rank has offered, and
  /// outlast the peers' writes, before anything else can use that memory.
  void take_back_offers(const gpu::Phases& ending, const Prepared& slice, Stream stream) {
    const kernels::FailureCode code{kernels::FailureCode::broken, resources_.world.rank()};
    gpu::store(&state_.device_state()->failed, code.word(), stream);
    signals_ = {.ending = ending};
    begin_with(slice, gpu::await_ready);
    launch_signals(stream);
  }

  void exchange_between_signals(Prepared& slice, const Round& round) {
    if (!slice.transform && slice.work.tiles == 0) {
      launch_signals(round.stream);
      return end_with(slice, before_writing | after_writing);
    }
    begin_with(slice, before_writing);
    write(slice, round);
    end_with(slice, after_writing);
  }

  /// Where processes take turns on the GPU, no kernel may wait.
  void exchange_with_stream_waits(Prepared& slice, const Round& round) {
    const auto signal = [&](std::uint32_t phases) {
      begin_with(slice, phases);
      launch_signals(round.stream);
    };
    signal(gpu::announce);
    for (const MappedPeer& peer : slice.peers) {
      if (peer.sends) device::wait_until_set(round.stream, &peer.mine->destinations[0]);
    }
    signal(gpu::await_ready);
    if (slice.work.tiles > 0) {
      copy(slice, gpu::write | gpu::signal_arrived, round);
    } else {
      write(slice, round);
      signal(gpu::signal_arrived);
    }
    for (const MappedPeer& peer : slice.peers) {
      if (peer.receives) device::wait_until_set(round.stream, &peer.mine->arrived);
    }
    signal(gpu::await_arrived);
  }

  Resources& resources_;
  FailureState& state_;
  MappedPeers peers_;
  gpu_fft::Transforms* kernels_;
  bool is_coarse_grained_;
  bool starts_early_ = gpu::load_kernels();
  gpu::BetweenWrites signals_;  ///< Not yet launched.
  std::deque<Prepared> slices_;
  std::optional<WaitGuard> guard_;
};

}  // namespace

std::unique_ptr<Route> make_device_direct(Resources& resources, FailureState& state,
                                          MappedPeers peers, gpu_fft::Transforms* kernels) {
  return std::make_unique<DeviceDirect>(resources, state, std::move(peers), kernels);
}

std::unique_ptr<Route> make_device_local(FailureState& state, gpu_fft::Transforms& kernels) {
  return std::make_unique<DeviceLocal>(state, kernels);
}

}  // namespace gridloom::executor
