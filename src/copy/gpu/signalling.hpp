// Device code: the steps of the protocol in copy/signals.hpp. All threads of one block call these
// together, and share the ports among them.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "copy/gpu/launch.hpp"
#include "copy/gpu/wait.hpp"

namespace gridloom::copy::gpu {

template <class Visit>
GRIDLOOM_DEVICE void each_port(const Launch& work, const Visit& visit) {
  device::each_thread<block_threads>([&](int thread) {
    for (int p = thread; p < work.port_count; p += block_threads) visit(work.port(p));
  });
}

/// Tells the watchdog, if there is one, what the stream waits for next.
GRIDLOOM_DEVICE void report(const Launch& work, Awaited awaited) {
  if (!work.watched || !device::is_first_thread()) return;
  Word* progress = &work.status->progress;
  device::store_relaxed(progress, (device::load_acquire(progress) / 4 + 1) * 4 + awaited);
  device::fence_system();
}

/// Tells it that the tally has failed, so that it releases the stream's next waits. The failure may
/// be that of another plan with the same tally, which this plan's status does not yet show.
GRIDLOOM_DEVICE void report_failure(const Launch& work) {
  if (!work.watched || !device::is_first_thread()) return;
  device::store_relaxed(&work.status->verdict, device::load_relaxed(&work.tally->failed));
  device::fence_system();
}

/// Earlier kernels have ended, so nothing still uses the memory that this offers.
GRIDLOOM_DEVICE void post_ready(const Launch& work) {
  each_port(work, [&](const Port& port) {
    if (!port.receives) return;
    Word* landings = port.theirs->landings;
    for (int f = 1; f < work.fields; ++f) device::store_relaxed(&landings[f], work.landings[f]);
    if (work.fields > 1) device::fence_system();
    device::store_relaxed(&landings[0], work.landings[0]);
  });
}

/// The caller has seen every block finish its writes, so the fence covers those too.
GRIDLOOM_DEVICE void post_arrived(const Launch& work) {
  each_port(work, [&](const Port& port) {
    if (!port.sends) return;
    device::store_relaxed(&port.mine->landings[0], 0);
    device::fence_system();
    device::store_relaxed(&port.mine->writing, 0);
    device::store_relaxed(&port.theirs->arrived, 1);
  });
}

/// Spins until `word` is set, and returns it. Returns 0 after `patience_ns`.
GRIDLOOM_DEVICE Word poll(const Word* word, std::uint64_t patience_ns) {
  Word value = device::load_acquire(word);
  if (value != 0) return value;
  const std::uint64_t start = device::now_ns();
  while (value == 0 && device::now_ns() - start < patience_ns) {
    device::relax();
    value = device::load_acquire(word);
  }
  return value;
}

/// Waits until `word` is set, or else until `failure` is: by the peer's verdict, by the timeout, or
/// by another thread. Verdicts lie in host memory, so only a long wait looks at them.
GRIDLOOM_DEVICE Word await_word(const Launch& work, const Port& port, const Word* word,
                                volatile Word& failure) {
  constexpr std::uint64_t between_looks_ns = 200'000;
  Wait wait{device::now_ns()};
  while (failure == 0) {
    if (const Word value = poll(word, between_looks_ns)) {
      end_well(work, wait);
      return value;
    }
    Word verdict = port.verdict != nullptr ? device::load_acquire(port.verdict) : 0;
    if (verdict == 0 && is_overdue(work, wait, port.label)) {
      verdict = Verdict{Verdict::absent, port.label}.word();
    }
    // The peer may have signalled this call, and failed only in its next.
    if (verdict != 0 && device::load_acquire(word) == 0) failure = verdict;
  }
  return 0;
}

/// Fails the plan for good. It takes back the offers, so that a late peer writes nothing, and lets
/// writes that are under way end, because later work in the stream may use the same memory.
GRIDLOOM_DEVICE void give_up(const Launch& work, Word verdict) {
  // Peers set `writing` with no fence, to keep calls fast, so it is given ample time to show.
  constexpr std::uint64_t settling_ns = 2'000'000;
  constexpr std::uint64_t longest_write_ns = 2'000'000'000;
  each_port(work, [&](const Port& port) {
    device::fence_system();
    device::store_relaxed(&port.mine->writing, 0);
    if (port.receives) device::store_relaxed(&port.theirs->landings[0], 0);
  });
  if (device::is_first_thread()) {
    device::store_relaxed(&work.tally->failed, verdict);
    device::store_relaxed(&work.status->verdict, verdict);
  }
  const std::uint64_t start = device::now_ns();
  each_port(work, [&](const Port& port) {
    device::fence_system();
    while (port.receives && device::now_ns() - start <
                                (device::load_acquire(&port.theirs->writing) != 0 ? longest_write_ns
                                                                                  : settling_ns)) {
      device::relax();
    }
  });
}

/// Waits for one kind of signal from every port that owes it. Otherwise fails the plan for good,
/// and returns false.
GRIDLOOM_DEVICE bool await_all(const Launch& work, Awaited awaited) {
  GRIDLOOM_SHARED volatile Word failure;
  device::sync_block();
  report(work, nothing);
  // A watchdog that released the stream's waits has left its verdict.
  if (device::is_first_thread()) {
    failure = work.watched ? device::load_acquire(&work.status->verdict) : 0;
    if (failure == 0 && awaited == ready_signals)
      failure = device::load_relaxed(&work.tally->failed);
  }
  device::sync_block();

  each_port(work, [&](const Port& port) {
    if (awaited == ready_signals && port.sends) {
      const Word ready = await_word(work, port, &port.mine->landings[0], failure);
      if (ready != 0 && Landing::from(ready).signature != work.signature) {
        failure = Verdict{Verdict::field_count, port.label}.word();
      }
    } else if (awaited == arrived_signals && port.receives) {
      await_word(work, port, &port.mine->arrived, failure);
      device::store_relaxed(&port.mine->arrived, 0);
    }
  });
  device::sync_block();
  if (failure == 0) return true;

  give_up(work, failure);
  return false;
}

}  // namespace gridloom::copy::gpu
