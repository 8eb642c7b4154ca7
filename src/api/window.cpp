#include <gridloom/window.hpp>

#include <utility>

#include "api/access.hpp"
#include "api/plan_state.hpp"
#include "executor/claim.hpp"
#include "executor/one_sided.hpp"
#include "group/caller.hpp"

namespace gridloom::detail {

struct RawWindow::State {
  std::shared_ptr<Runtime> runtime;
  std::int64_t element_bytes = 0;
  int signals = 0;
  std::vector<std::int64_t> counts;  ///< Of each rank's part.
  std::shared_ptr<executor::OneSided> access;
  /// Where all ranks are mapped, a barrier is an exchange of nothing in barrier mode.
  std::unique_ptr<PlanState> barrier;

  /// Runs one call on the context's GPU, and names the rank in its error.
  template <class Call>
  auto perform(const char* name, const Call& call) const {
    runtime->require_open();
    const auto selected = runtime->select();
    return on_behalf_of(name, runtime->world().rank(), call);
  }

  void check_rank(int rank) const {
    if (rank < 0 || rank >= std::ssize(counts)) {
      refuse("rank = {} must be from 0 to {}", rank, counts.size() - 1);
    }
  }

  void check_signal(Signal signal) const {
    if (signal.index < 0 || signal.index >= signals) {
      refuse("signal index = {} is not one of the window's {} signals", signal.index, signals);
    }
  }
};

namespace {

std::unique_ptr<PlanState> plan_barrier(const std::shared_ptr<Runtime>& runtime) {
  const int ranks = runtime->world().size();
  const std::vector<Box> nothing(ranks, Box{{0}, {0}});
  const geometry::Placement empty(std::make_shared<geometry::Bricks>(Extents{1}, nothing),
                                  runtime->world().rank(), {});
  executor::PlanRequest request{.name = "barrier", .sync = Sync::barrier};
  schedule::Machine machine = runtime->resources().machine;
  machine.sync = request.sync;
  request.schedules.push_back(schedule::transpose_schedule(empty, empty, 1, machine));
  return std::make_unique<PlanState>(runtime, std::move(request));
}

}  // namespace

RawWindow::RawWindow(const Context& context, const Allocation& array, std::int64_t element_bytes,
                     const WindowOptions& options)
    : state_(std::make_unique<State>()) {
  const auto& runtime = state_->runtime = Access::runtime(context);
  const auto selected = runtime->select();
  runtime->construct("Window", [&](group::Shared& shared) {
    constexpr int most_signals = 1 << 24;
    if (Access::owner(array).runtime != runtime) refuse("array belongs to another context");
    if (options.signals < 0 || options.signals > most_signals) {
      refuse("signals = {} must be from 0 to {}", options.signals, most_signals);
    }
    shared.add("array", Access::owner(array).serial);
    shared.add("signals", options.signals);
  });

  const auto& owner = Access::owner(array);
  state_->element_bytes = element_bytes;
  state_->signals = options.signals;
  state_->counts = runtime->world().gather(array.count());
  state_->access = std::make_shared<executor::OneSided>(runtime->resources(), owner.block,
                                                        owner.bytes, options.signals);
  state_->access = runtime->enter(state_->access);
  if (runtime->resources().maps_all_ranks()) state_->barrier = plan_barrier(runtime);
}

RawWindow::RawWindow(RawWindow&& other) noexcept = default;
RawWindow& RawWindow::operator=(RawWindow&& other) noexcept {
  if (this != &other) group::dispose(std::exchange(state_, std::move(other.state_)));
  return *this;
}
RawWindow::~RawWindow() { group::dispose(std::move(state_)); }

RawWindow::State& RawWindow::state() const {
  if (!state_) fail(ErrorKind::invalid_state, "the window has been moved from");
  return *state_;
}

void* RawWindow::peer(int rank) const {
  const State& window = state();
  on_behalf_of("Window::peer", window.runtime->world().rank(), [&] { window.check_rank(rank); });
  return window.access->part(rank);
}

void RawWindow::put(int rank, std::int64_t offset, Field from, const Signal* signal,
                    Stream stream) {
  const State& window = state();
  const std::size_t count = from.count;
  window.perform("Window::put", [&] {
    window.check_rank(rank);
    const std::int64_t room = window.counts[rank];
    if (offset < 0 || offset > room || count > static_cast<std::size_t>(room - offset)) {
      refuse("{} elements at offset = {} do not fit the {} elements of rank {}", count, offset,
             room, rank);
    }
    transport::Put put{rank, offset * window.element_bytes,
                       static_cast<const std::byte*>(from.data),
                       static_cast<std::int64_t>(count) * window.element_bytes};
    // Checked on one node too, so that a program that works there works on many.
    if (count > 0 && !window.runtime->resources().heap.offset_of(put.from, put.bytes)) {
      refuse("from, at {}, does not lie in an Array of this context", from.data);
    }
    const std::byte* target = window.access->part(rank);
    if (target != nullptr && std::abs(target + put.to - put.from) < put.bytes) {
      refuse("from overlaps the elements that it is put into");
    }
    if (signal != nullptr) {
      window.check_signal(*signal);
      put.signal = static_cast<std::int64_t>(signal->index * sizeof(kernels::Word));
      put.value = signal->value;
    }
    const executor::Resources& resources = window.runtime->resources();
    executor::Claim::await(resources, {put.from, put.bytes, false}, stream);
    if (rank == resources.world.rank()) {
      executor::Claim::await(resources, {target + put.to, put.bytes, true}, stream);
    }
    window.access->put(put, stream);
  });
}

void RawWindow::wait(Signal signal, Stream stream) {
  const State& window = state();
  window.perform("Window::wait", [&] {
    window.check_signal(signal);
    window.access->wait(signal, stream);
  });
}

void RawWindow::barrier(Stream stream) {
  const State& window = state();
  window.perform("Window::barrier", [&] {
    // After the barrier, peers may touch any of this rank's part.
    const int rank = window.runtime->world().rank();
    const executor::Use part(window.access->part(rank), window.counts[rank] * window.element_bytes,
                             true);
    executor::Claim::await(window.runtime->resources(), part, stream);
    if (!window.barrier) return window.access->barrier_across_nodes(stream);
    const Fields none(static_cast<const std::span<char>*>(nullptr), 0);
    window.barrier->executor->start(0, none, none, stream, false);
    window.barrier->executor->finish(stream);
  });
}

}  // namespace gridloom::detail
