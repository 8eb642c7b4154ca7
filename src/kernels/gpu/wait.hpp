// Device code: times one thread's wait for one peer.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu/state.hpp"

namespace gridloom::kernels::gpu {

struct Wait {
  std::uint64_t start_ns;
  bool is_long = false;
};

/// Whether `wait` has timed out. Once it is long, the status names `peer`, or that of another wait.
template <class Work>
GRIDLOOM_DEVICE bool is_overdue(const Work& work, Wait& wait, int peer) {
  if (work.timeout_ns == 0) return false;
  const std::uint64_t waited_ns = device::now_ns() - wait.start_ns;
  wait.is_long = waited_ns > work.timeout_ns / long_waits_per_timeout;
  if (wait.is_long && device::load_relaxed(&work.status->waits_for) == 0) {
    device::store_relaxed(&work.status->waits_for, static_cast<Word>(peer) + 1);
  }
  return waited_ns > work.timeout_ns;
}

/// The peer has answered.
template <class Work>
GRIDLOOM_DEVICE void end_well(const Work& work, const Wait& wait) {
  if (wait.is_long) device::store_relaxed(&work.status->waits_for, 0);
}

}  // namespace gridloom::kernels::gpu
