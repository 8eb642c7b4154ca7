// Device code: the kernel behind copy/gpu/gates.hpp.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "copy/gpu/launch.hpp"
#include "copy/gpu/wait.hpp"

namespace gridloom::copy::gpu {

template <class Visit>
GRIDLOOM_DEVICE void each_gate(const Gates& work, const Visit& visit) {
  device::each_thread<block_threads>([&](int thread) {
    for (int g = thread; g < work.count; g += block_threads) {
      visit(work.gates != nullptr ? work.gates[g] : work.only);
    }
  });
}

GRIDLOOM_DEVICE bool is_open(const Gates& work, const Gate& gate) {
  if ((work.steps & Gates::await_set) != 0) return device::load_acquire(gate.flag) >= work.least;
  return (work.steps & Gates::await_clear) == 0 || device::load_acquire(gate.flag) == 0;
}

/// Whether the gates would let a copy through, waiting for them only briefly. It changes nothing.
GRIDLOOM_DEVICE bool peek_through(const Gates& work, std::uint64_t patience_ns) {
  bool shut = device::load_relaxed(&work.tally->failed) != 0;
  each_gate(work, [&](const Gate& gate) {
    const std::uint64_t start = device::now_ns();
    while (!shut && !is_open(work, gate)) {
      shut = device::now_ns() - start > patience_ns;
      device::relax();
    }
    if ((work.steps & Gates::check_seals) == 0) return;
    shut = shut || device::load_acquire(gate.seal) != static_cast<Word>(work.signature);
  });
  return !device::any_in_block(shut);
}

GRIDLOOM_DEVICE void await_gate(const Gates& work, const Gate& gate, volatile Word& failure) {
  if (is_open(work, gate)) return;
  Wait wait{device::now_ns()};
  while (failure == 0) {
    // Read before the flag: the peer may have answered this call, and failed only in its next.
    Word verdict = gate.told != nullptr ? device::load_acquire(gate.told) : 0;
    if (is_open(work, gate)) return end_well(work, wait);
    if (verdict == 0) verdict = device::load_relaxed(&work.tally->failed);
    if (verdict == 0 && is_overdue(work, wait, gate.label)) {
      verdict = Verdict{Verdict::absent, gate.label}.word();
    }
    if (verdict != 0) failure = verdict;
    device::relax();
  }
  if ((work.steps & Gates::await_set) != 0) device::store_relaxed(gate.flag, work.least);
}

/// Returns false if the plan has failed.
GRIDLOOM_DEVICE bool pass_through(const Gates& work) {
  GRIDLOOM_SHARED volatile Word failure;
  GRIDLOOM_SHARED Word failed_before;
  if (device::is_first_thread()) {
    failure = failed_before = device::load_relaxed(&work.tally->failed);
    if (failure == 0 && (work.steps & Gates::heed_watchdog) != 0) {
      failure = device::load_acquire(&work.status->verdict);
    }
  }
  device::sync_block();

  each_gate(work, [&](const Gate& gate) {
    await_gate(work, gate, failure);
    if ((work.steps & Gates::set_flags) != 0) device::store_relaxed(gate.flag, 1);
    if ((work.steps & Gates::clear_flags) != 0) device::store_relaxed(gate.flag, 0);
    if ((work.steps & Gates::check_seals) == 0 || failure != 0) return;
    const Word seal = device::load_acquire(gate.seal);
    if (seal == static_cast<Word>(work.signature)) return;
    failure = seal >> 8U != 0 ? seal >> 8U : Verdict{Verdict::field_count, gate.label}.word();
  });
  device::sync_block();

  if ((work.steps & Gates::write_seals) != 0) {
    each_gate(work, [&](const Gate& gate) { *gate.seal = failure << 8U | work.signature; });
  }
  if (!device::is_first_thread()) return failure == 0;
  if ((work.steps & (Gates::light_beacon | Gates::dim_beacon)) != 0) {
    const Word lit = (work.steps & Gates::light_beacon) != 0 ? 1 : 0;
    device::store_relaxed(&work.status->beacon, 2 * ++work.tally->beacons + lit);
  }
  if (failure == 0) return true;
  if (work.guard != nullptr) work.guard->failed = failure;
  if (failed_before != 0) return false;
  device::store_relaxed(&work.tally->failed, failure);
  device::store_relaxed(&work.status->verdict, failure);
  return false;
}

}  // namespace gridloom::copy::gpu
