// Device code: the kernel behind kernels/gpu/gates.hpp.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/wait.hpp"

namespace gridloom::kernels::gpu {

template <class Visit>
GRIDLOOM_DEVICE void each_gate(const Gates& work, const Visit& visit) {
  device::each_thread<block_threads>([&](int thread) {
    for (int g = thread; g < work.count; g += block_threads) {
      visit(work.gates != nullptr ? work.gates[g] : work.only);
    }
  });
}

GRIDLOOM_DEVICE bool is_open(const Gates& work, const Gate& gate) {
  if ((work.phases & Gates::await_set) != 0) return device::load_acquire(gate.flag) >= work.least;
  return (work.phases & Gates::await_clear) == 0 || device::load_acquire(gate.flag) == 0;
}

/// Whether the gates would let a copy through, waiting for them only briefly. It changes nothing.
GRIDLOOM_DEVICE bool peek_through(const Gates& work, std::uint64_t limit_ns) {
  bool shut = device::load_relaxed(&work.device_state->failed) != 0;
  each_gate(work, [&](const Gate& gate) {
    const std::uint64_t start = device::now_ns();
    while (!shut && !is_open(work, gate)) {
      shut = device::now_ns() - start > limit_ns;
      device::relax();
    }
    if ((work.phases & Gates::check_headers) == 0) return;
    shut = shut || device::load_acquire(gate.header) != static_cast<Word>(work.signature);
  });
  return !device::any_in_block(shut);
}

GRIDLOOM_DEVICE void await_gate(const Gates& work, const Gate& gate, volatile Word& failure) {
  if (is_open(work, gate)) return;
  Wait wait{device::now_ns()};
  while (failure == 0) {
    // Read before the flag: the peer may have answered this call, and failed only in its next.
    Word code = gate.notice != nullptr ? device::load_acquire(gate.notice) : 0;
    if (is_open(work, gate)) return end_well(work, wait);
    if (code == 0) code = device::load_relaxed(&work.device_state->failed);
    if (code == 0 && is_overdue(work, wait, gate.label)) {
      code = FailureCode{FailureCode::absent, gate.label}.word();
    }
    if (code != 0) failure = code;
    device::relax();
  }
  if ((work.phases & Gates::await_set) != 0) device::store_relaxed(gate.flag, work.least);
}

/// Returns false if the plan has failed.
GRIDLOOM_DEVICE bool pass_through(const Gates& work) {
  GRIDLOOM_SHARED volatile Word failure;
  GRIDLOOM_SHARED Word failed_before;
  if (device::is_first_thread()) {
    failure = failed_before = device::load_relaxed(&work.device_state->failed);
    if (failure == 0 && (work.phases & Gates::heed_watchdog) != 0) {
      failure = device::load_acquire(&work.status->code);
    }
  }
  device::sync_block();

  each_gate(work, [&](const Gate& gate) {
    await_gate(work, gate, failure);
    if ((work.phases & Gates::set_flags) != 0) device::store_relaxed(gate.flag, 1);
    if ((work.phases & Gates::clear_flags) != 0) device::store_relaxed(gate.flag, 0);
    if ((work.phases & Gates::check_headers) == 0 || failure != 0) return;
    const Word header = device::load_acquire(gate.header);
    if (header == static_cast<Word>(work.signature)) return;
    failure =
        header >> 8U != 0 ? header >> 8U : FailureCode{FailureCode::field_count, gate.label}.word();
  });
  device::sync_block();

  if ((work.phases & Gates::write_headers) != 0) {
    each_gate(work, [&](const Gate& gate) { *gate.header = failure << 8U | work.signature; });
  }
  if (!device::is_first_thread()) return failure == 0;
  if ((work.phases & (Gates::enter_vendor_wait | Gates::leave_vendor_wait)) != 0) {
    const Word lit = (work.phases & Gates::enter_vendor_wait) != 0 ? 1 : 0;
    device::store_relaxed(&work.status->heartbeat, 2 * ++work.device_state->heartbeats + lit);
  }
  if (failure == 0) return true;
  if (work.guard != nullptr) work.guard->failed = failure;
  if (failed_before != 0) return false;
  device::store_relaxed(&work.device_state->failed, failure);
  device::store_relaxed(&work.status->code, failure);
  return false;
}

}  // namespace gridloom::kernels::gpu
