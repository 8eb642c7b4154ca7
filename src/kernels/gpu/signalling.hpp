// Device code: the phases of the protocol in kernels/signals.hpp. All threads of one block call
// these together, and share the peers among them.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu/phases.hpp"
#include "kernels/gpu/wait.hpp"

namespace gridloom::kernels::gpu {

template <class Visit>
GRIDLOOM_DEVICE void each_peer(const Phases& work, const Visit& visit) {
  device::each_index(work.peer_count, [&](int p) { visit(work.peer(p)); });
}

/// The system's scope costs 2 to 3 µs more than the GPU's. PTX defines the latter within one
/// program, but it reaches the L2 cache, which all processes on a GPU share.
GRIDLOOM_DEVICE void fence_for_peers(const Phases& work) {
  work.is_within_gpu ? device::fence_gpu() : device::fence_system();
}

/// Tells the watchdog, if there is one, what the stream waits for next.
GRIDLOOM_DEVICE void report(const Phases& work, Awaited awaited) {
  if (!work.watched || !device::is_first_thread()) return;
  Word* progress = &work.status->progress;
  const std::uint32_t count = Progress::from(device::load_acquire(progress)).count;
  device::store_relaxed(progress, Progress{awaited, work.slice, count + 1}.word());
  device::fence_system();
}

/// Earlier kernels have ended, so nothing still uses the memory that this offers.
GRIDLOOM_DEVICE void post_ready(const Phases& work) {
  each_peer(work, [&](const MappedPeer& peer) {
    if (!peer.receives) return;
    Word* destinations = peer.theirs->destinations;
    for (int f = 1; f < work.fields; ++f)
      device::store_relaxed(&destinations[f], work.destinations[f]);
    if (work.fields > 1) fence_for_peers(work);
    device::store_relaxed(&destinations[0], work.destinations[0]);
  });
}

/// The caller has seen every block finish its writes, so the fence covers those too.
GRIDLOOM_DEVICE void post_arrived(const Phases& work) {
  each_peer(work, [&](const MappedPeer& peer) {
    if (!peer.sends) return;
    device::store_relaxed(&peer.mine->destinations[0], 0);
    fence_for_peers(work);
    device::store_relaxed(&peer.mine->writing, 0);
    device::store_relaxed(&peer.theirs->arrived, 1);
  });
}

/// Spins until `word` is set, and returns it. Returns 0 after `limit_ns`.
GRIDLOOM_DEVICE Word poll(const Word* word, std::uint64_t limit_ns) {
  Word value = device::load_acquire(word);
  if (value != 0) return value;
  const std::uint64_t start = device::now_ns();
  while (value == 0 && device::now_ns() - start < limit_ns) {
    device::relax();
    value = device::load_acquire(word);
  }
  return value;
}

/// Waits until `word` is set, or else until `failure` is: by the peer's failure code, by the
/// timeout, or by another thread. Failure codes lie in host memory, so only a long wait looks at
/// them.
GRIDLOOM_DEVICE Word await_word(const Phases& work, const MappedPeer& peer, const Word* word,
                                volatile Word& failure) {
  constexpr std::uint64_t between_looks_ns = 200'000;
  Wait wait{device::now_ns()};
  while (failure == 0) {
    if (const Word value = poll(word, between_looks_ns)) {
      end_well(work, wait);
      return value;
    }
    Word code = peer.code != nullptr ? device::load_acquire(peer.code) : 0;
    if (code == 0 && is_overdue(work, wait, peer.label)) {
      code = FailureCode{FailureCode::absent, peer.label}.word();
    }
    // The peer may have signalled this call, and failed only in its next.
    if (code != 0 && device::load_acquire(word) == 0) failure = code;
  }
  return 0;
}

/// Fails the plan for good. It takes back the offers, so that a late peer writes nothing, and lets
/// writes that are under way end, because later work in the stream may use the same memory.
GRIDLOOM_DEVICE void give_up(const Phases& work, Word code) {
  // Peers set `writing` with no fence, to keep calls fast, so it is given ample time to show.
  constexpr std::uint64_t settling_ns = 2'000'000;
  constexpr std::uint64_t longest_write_ns = 2'000'000'000;
  each_peer(work, [&](const MappedPeer& peer) {
    device::fence_system();
    device::store_relaxed(&peer.mine->writing, 0);
    if (peer.receives) device::store_relaxed(&peer.theirs->destinations[0], 0);
  });
  if (device::is_first_thread()) {
    device::store_relaxed(&work.device_state->failed, code);
    device::store_relaxed(&work.status->code, code);
  }
  const std::uint64_t start = device::now_ns();
  each_peer(work, [&](const MappedPeer& peer) {
    device::fence_system();
    while (peer.receives && device::now_ns() - start <
                                (device::load_acquire(&peer.theirs->writing) != 0 ? longest_write_ns
                                                                                  : settling_ns)) {
      device::relax();
    }
  });
}

/// Waits for one kind of signal from every peer that owes it. Otherwise fails the plan for good,
/// and returns false. A caller that has just seen the plan sound spares it another look.
GRIDLOOM_DEVICE bool await_all(const Phases& work, Awaited awaited, bool was_sound = false) {
  GRIDLOOM_SHARED volatile Word failure;
  device::sync_block();
  report(work, nothing);
  // A watchdog that released the stream's waits has left its failure code.
  if (device::is_first_thread()) {
    failure = work.watched ? device::load_acquire(&work.status->code) : 0;
    if (failure == 0 && awaited == ready_signals && !was_sound)
      failure = device::load_relaxed(&work.device_state->failed);
  }
  device::sync_block();

  each_peer(work, [&](const MappedPeer& peer) {
    if (awaited == ready_signals && peer.sends) {
      const Word ready = await_word(work, peer, &peer.mine->destinations[0], failure);
      if (ready != 0 && Destination::from(ready).signature != work.signature) {
        failure = FailureCode{FailureCode::field_count, peer.label}.word();
      }
    } else if (awaited == arrived_signals && peer.receives) {
      await_word(work, peer, &peer.mine->arrived, failure);
      device::store_relaxed(&peer.mine->arrived, 0);
    }
  });
  device::sync_block();
  if (failure == 0) return true;

  give_up(work, failure);
  return false;
}

GRIDLOOM_DEVICE bool has_failed(const Phases& work) {
  return device::any_in_block(device::load_relaxed(&work.device_state->failed) != 0);
}

/// Performs phases that write nothing, and returns whether the plan still seems sound. Another
/// stream may fail it at any moment. Once that is seen nothing is announced, and the next wait for
/// *ready* takes back what has been offered.
GRIDLOOM_DEVICE bool signal(const Phases& work, bool is_sound) {
  if ((work.phases & announce) != 0) {
    if (is_sound) post_ready(work);
    report(work, is_sound ? ready_signals : nothing);
  }
  // An earlier launch's writes may have been stopped, by this rank's failure or by a peer's.
  const bool says_arrived = (work.phases & signal_arrived) != 0;
  if ((work.phases & await_ready) != 0 || says_arrived) {
    if (!await_all(work, ready_signals, is_sound)) return false;
  }
  if (says_arrived) {
    post_arrived(work);
    report(work, arrived_signals);
  }
  return ((work.phases & await_arrived) == 0 || await_all(work, arrived_signals)) && is_sound;
}

GRIDLOOM_DEVICE void signal(const BetweenWrites& both) {
  const auto& [ending, beginning, are_independent] = both;
  const Phases& either = ending.phases != 0 ? ending : beginning;
  const Word skipped_writes = device::load_relaxed(&either.device_state->skipped_writes);
  bool is_sound = !has_failed(either);
  if (is_sound && are_independent && !device::any_in_block(skipped_writes != 0)) {
    post_ready(beginning);
    post_arrived(ending);
    is_sound = await_all(ending, arrived_signals);
    if (beginning.phases != 0) await_all(beginning, ready_signals, is_sound);
    return;
  }
  GRIDLOOM_NO_UNROLL
  for (int turn = 0; turn < 2; ++turn) {
    is_sound = signal(turn == 0 ? ending : beginning, is_sound);
    if (turn == 1 || ending.phases == 0) continue;
    // As the end of a kernel would, this orders the words just cleared before the next *ready*.
    device::sync_block();
    each_peer(beginning, [&](const MappedPeer& /*peer*/) { fence_for_peers(both.beginning); });
  }
}

}  // namespace gridloom::kernels::gpu
