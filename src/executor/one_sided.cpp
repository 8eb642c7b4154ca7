#include "executor/one_sided.hpp"

#include <cstring>
#include <utility>

#include "executor/direct/direct.hpp"
#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "kernels/gpu/gates.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"

namespace gridloom::executor {

using kernels::Word;
using kernels::gpu::Gates;

OneSided::OneSided(Resources& resources, std::shared_ptr<symmetric::HeapBlock> data,
                   std::int64_t bytes, int signals)
    : resources_(resources),
      state_(resources, "Window"),
      is_remote_(resources.backend.abilities().one_sided && !resources.maps_all_ranks()),
      waits_on_host_(!resources.on_device() ||
                     (is_remote_ && resources.backend.abilities().needs_host)),
      signals_in_host_memory_(waits_on_host_ || signals_through_host(resources)),
      data_(std::move(data)) {
  const auto signal_bytes = static_cast<std::int64_t>(signals * sizeof(Word));
  signals_ = (signals_in_host_memory_ ? resources.host_heap : resources.heap)
                 .allocate(signal_bytes, "Window");
  if (is_remote_) rma_ = resources.backend.open_rma_channel({data_, bytes, signals_, signal_bytes});
  if (resources.on_device())
    group::all_or_none(resources.world, "Window", kernels::gpu::load_kernels);
  if (rma_ && !waits_on_host_) {
    guard_.emplace(state_.status(), "Window::barrier", resources.world.rank(),
                   *resources.options.timeout, nullptr);
  }
}

Word* OneSided::word_for_kernels(int rank, std::int64_t offset) const {
  return signals_in_host_memory_ ? device::for_kernels(word(rank, offset)) : word(rank, offset);
}

void OneSided::refuse_capture(Stream stream) const {
  if (resources_.on_device() && device::capture_id(stream) != 0) {
    fail(ErrorKind::unsupported,
         "the stream is capturing a graph, but this transport needs the host");
  }
}

void OneSided::drain(Stream stream) const {
  if (!resources_.on_device()) return;
  refuse_capture(stream);
  group::wait_until([&] {
    if (rma_) rma_->progress();
    resources_.notices.poll();
    return device::is_idle(stream);
  });
}

void OneSided::put(const transport::Put& put, Stream stream) {
  std::byte* const target = part(put.rank);
  if (target == nullptr) {
    if (!rma_) {
      fail(ErrorKind::unsupported,
           "a put to rank {} on another node is unsupported by transport {}", put.rank,
           to_string(*resources_.options.transport));
    }
    if (waits_on_host_) drain(stream);
    // A signal must not overtake an earlier one. The host's puts have landed when they return.
    if (put.signal >= 0 && !waits_on_host_) rma_->quiet(stream);
    rma_->put(put, stream);
  } else if (resources_.on_device()) {
    if (put.bytes > 0) device::copy(target + put.to, put.from, put.bytes, stream);
    if (put.signal >= 0)
      kernels::gpu::store(word_for_kernels(put.rank, put.signal), put.value, stream);
  } else {
    if (put.bytes > 0) std::memcpy(target + put.to, put.from, put.bytes);
    std::atomic_thread_fence(std::memory_order_seq_cst);  // A large copy uses streaming stores.
    if (put.signal >= 0) store_release(*word(put.rank, put.signal), put.value);
  }
}

void OneSided::wait(Signal signal, Stream stream) {
  if (signal.value == 0) return;
  const auto offset = static_cast<std::int64_t>(signal.index * sizeof(Word));
  if (waits_on_host_) {
    refuse_capture(stream);
    const auto is_set = [&] {
      if (load_acquire(*word(resources_.world.rank(), offset)) >= signal.value) return true;
      if (rma_) rma_->progress();
      resources_.notices.poll();  // The program's own messages may be what the peer is waiting for.
      return false;
    };
    if (!group::wait_until(is_set, *resources_.options.timeout)) throw timed_out(signal.index);
  } else {
    if (load_acquire(state_.status().code) != 0) {
      reported_ = true;
      throw timed_out(kernels::FailureCode::from(state_.status().code).culprit);
    }
    pass(
        {.phases = Gates::await_set,
         .only = {.flag = word_for_kernels(resources_.world.rank(), offset), .label = signal.index},
         .least = signal.value},
        stream);
  }
  if (rma_) rma_->acquire(stream);
}

void OneSided::barrier_across_nodes(Stream stream) {
  if (!rma_) {
    fail(ErrorKind::unsupported, "a barrier across nodes is unsupported by transport {}",
         to_string(*resources_.options.transport));
  }
  if (waits_on_host_) {
    drain(stream);
    return rma_->barrier(stream);
  }
  pass({.phases = Gates::enter_vendor_wait}, stream);
  rma_->barrier(stream);
  pass({.phases = Gates::leave_vendor_wait}, stream);
}

void OneSided::pass(Gates gates, Stream stream) const {
  gates.device_state = state_.device_state();
  gates.status = device::for_kernels(&state_.status());
  gates.timeout_ns = resources_.timeout_ns();
  kernels::gpu::launch(gates, stream);
}

Error OneSided::timed_out(int signal) const {
  return {ErrorKind::timeout,
          fmt::format("no rank set signal {} within the timeout (GRIDLOOM_TIMEOUT is {} s here)",
                      signal, *resources_.options.timeout)};
}

std::optional<Error> OneSided::take_news() {
  const Word code = load_acquire(state_.status().code);
  if (code == 0 || std::exchange(reported_, true)) return std::nullopt;
  return attributed(timed_out(kernels::FailureCode::from(code).culprit), "Window",
                    resources_.world.rank());
}

void OneSided::release() {
  if (rma_) rma_->release();
}

}  // namespace gridloom::executor
