#include "exchange/one_sided.hpp"

#include <cstring>
#include <utility>

#include "copy/gpu/gates.hpp"
#include "exchange/direct.hpp"
#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"

namespace gridloom::exchange {

using copy::Word;
using copy::gpu::Gates;

OneSided::OneSided(Site& site, std::shared_ptr<symmetric::Block> data, std::int64_t bytes,
                   int signals)
    : site_(site),
      health_(site, "Window"),
      is_remote_(site.carrier.abilities().one_sided && !site.maps_all_ranks()),
      waits_on_host_(!site.on_device() || (is_remote_ && site.carrier.abilities().needs_host)),
      signals_in_host_memory_(waits_on_host_ || signals_through_host(site)),
      data_(std::move(data)) {
  const auto signal_bytes = static_cast<std::int64_t>(signals * sizeof(Word));
  signals_ =
      (signals_in_host_memory_ ? site.host_heap : site.heap).allocate(signal_bytes, "Window");
  if (is_remote_) remote_ = site.carrier.open_remote({data_, bytes, signals_, signal_bytes});
  if (site.on_device()) group::all_or_none(site.world, "Window", copy::gpu::load_kernels);
  if (remote_ && !waits_on_host_) {
    guard_.emplace(health_.status(), "Window::barrier", site.world.rank(), *site.options.timeout,
                   nullptr);
  }
}

Word* OneSided::word_for_kernels(int rank, std::int64_t offset) const {
  return signals_in_host_memory_ ? device::for_kernels(word(rank, offset)) : word(rank, offset);
}

void OneSided::refuse_capture(Stream stream) const {
  if (site_.on_device() && device::capture_id(stream) != 0) {
    fail(ErrorKind::unsupported,
         "the stream is capturing a graph, but this transport needs the host");
  }
}

void OneSided::drain(Stream stream) const {
  if (!site_.on_device()) return;
  refuse_capture(stream);
  group::wait_until([&] {
    if (remote_) remote_->progress();
    site_.notices.poll();
    return device::is_idle(stream);
  });
}

void OneSided::put(const transport::Put& put, Stream stream) {
  std::byte* const target = part(put.rank);
  if (target == nullptr) {
    if (!remote_) {
      fail(ErrorKind::unsupported,
           "a put to rank {} on another node is unsupported by transport {}", put.rank,
           to_string(*site_.options.transport));
    }
    if (waits_on_host_) drain(stream);
    // A signal must not overtake an earlier one. The host's puts have landed when they return.
    if (put.signal >= 0 && !waits_on_host_) remote_->quiet(stream);
    remote_->put(put, stream);
  } else if (site_.on_device()) {
    if (put.bytes > 0) device::copy(target + put.to, put.from, put.bytes, stream);
    if (put.signal >= 0)
      copy::gpu::store(word_for_kernels(put.rank, put.signal), put.value, stream);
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
      if (load_acquire(*word(site_.world.rank(), offset)) >= signal.value) return true;
      if (remote_) remote_->progress();
      site_.notices.poll();  // The program's own messages may be what the peer is waiting for.
      return false;
    };
    if (!group::wait_until(is_set, *site_.options.timeout)) throw timed_out(signal.index);
  } else {
    if (load_acquire(health_.status().verdict) != 0) {
      reported_ = true;
      throw timed_out(copy::Verdict::from(health_.status().verdict).culprit);
    }
    pass({.steps = Gates::await_set,
          .only = {.flag = word_for_kernels(site_.world.rank(), offset), .label = signal.index},
          .least = signal.value},
         stream);
  }
  if (remote_) remote_->acquire(stream);
}

void OneSided::barrier_across_nodes(Stream stream) {
  if (!remote_) {
    fail(ErrorKind::unsupported, "a barrier across nodes is unsupported by transport {}",
         to_string(*site_.options.transport));
  }
  if (waits_on_host_) {
    drain(stream);
    return remote_->barrier(stream);
  }
  pass({.steps = Gates::light_beacon}, stream);
  remote_->barrier(stream);
  pass({.steps = Gates::dim_beacon}, stream);
}

void OneSided::pass(Gates gates, Stream stream) const {
  gates.tally = health_.tally();
  gates.status = device::for_kernels(&health_.status());
  gates.timeout_ns = site_.timeout_ns();
  copy::gpu::launch(gates, stream);
}

Error OneSided::timed_out(int signal) const {
  return {ErrorKind::timeout,
          fmt::format("no rank set signal {} within the timeout (GRIDLOOM_TIMEOUT is {} s here)",
                      signal, *site_.options.timeout)};
}

std::optional<Error> OneSided::take_news() {
  const Word verdict = load_acquire(health_.status().verdict);
  if (verdict == 0 || std::exchange(reported_, true)) return std::nullopt;
  return attributed(timed_out(copy::Verdict::from(verdict).culprit), "Window", site_.world.rank());
}

void OneSided::release() {
  if (remote_) remote_->release();
}

}  // namespace gridloom::exchange
