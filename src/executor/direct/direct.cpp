#include "executor/direct/direct.hpp"

#include <array>

#include "kernels/host_fft/transform.hpp"

namespace gridloom::executor {
namespace {

/// Each turn does one wave of tiles, so that messages and other plans keep moving.
class LocalTransforms final : public Route {
 public:
  explicit LocalTransforms(kernels::Transforms& kernels) : kernels_(kernels) {}

  std::size_t add(const schedule::Step& step, const schedule::Slice& slice) override {
    slices_.push_back(kernels_.plan(step, slice));
    return slices_.size() - 1;
  }

  void begin(const Round& round) override {
    round_ = &round;
    waves_ = slices_[round.slice]->waves();
    next_ = 0;
  }

  bool advance() override {
    if (is_done()) return false;
    const Field& field = round_->fields[next_ / waves_];
    const std::array targets{field.local_target(), field.slice_buffer};
    slices_[round_->slice]->run(next_++ % waves_, field.in, targets);
    return true;
  }

  [[nodiscard]] bool is_done() const override { return next_ == waves_ * round_->count; }

 private:
  kernels::Transforms& kernels_;
  std::vector<std::unique_ptr<kernels::Transform>> slices_;
  const Round* round_ = nullptr;
  std::size_t waves_ = 0;
  std::size_t next_ = 0;  ///< Counts through all fields.
};

}  // namespace

bool signals_through_host(const Resources& resources) {
  return resources.on_device() &&
         (resources.time_sliced || device::properties(resources.gpu).is_amd);
}

MappedPeers::MappedPeers(const Resources& resources, const schedule::Plan& plan,
                         const FailureState& state, const std::string& subject) {
  using kernels::Signals;
  symmetric::Heap& heap = signals_through_host(resources) ? resources.host_heap : resources.heap;
  signals_ = heap.allocate(std::ssize(plan.direct) * std::int64_t{sizeof(Signals)}, subject);
  auto* mine = reinterpret_cast<Signals*>(signals_->data());
  for (const auto& [rank, index] : plan.direct) {
    const kernels::gpu::Status* status = state.status(rank);
    all_.push_back({.mine = mine++,
                    .theirs = reinterpret_cast<Signals*>(signals_->part(rank)) + index,
                    .window = resources.heap.window(rank),
                    .code = status != nullptr ? &status->code : nullptr,
                    .label = rank});
  }
}

std::vector<kernels::MappedPeer> MappedPeers::of(const schedule::Step& step,
                                                 const schedule::Slice& slice) const {
  std::vector<kernels::MappedPeer> peers;
  for (const schedule::Peer& peer : slice.direct) {
    kernels::MappedPeer& mapped = peers.emplace_back(all_[peer.indices.theirs_here]);
    mapped.sends = step.signals_all() || !peer.sends.empty();
    mapped.receives = step.signals_all() || !peer.receives.empty();
  }
  return peers;
}

std::array<kernels::Buffers, kernels::max_fields> buffers_for_sums(const Round& round) {
  std::array<kernels::Buffers, kernels::max_fields> buffers;
  for (int f = 0; f < round.count; ++f) buffers[f] = {round.fields[f].buffer, round.fields[f].out};
  return buffers;
}

std::unique_ptr<Route> make_host_local(kernels::Transforms& kernels) {
  return std::make_unique<LocalTransforms>(kernels);
}

}  // namespace gridloom::executor
