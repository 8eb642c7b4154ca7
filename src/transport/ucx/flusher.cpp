#include "transport/ucx/flusher.hpp"

#include "group/progress.hpp"
#include "support/fail.hpp"

namespace gridloom::transport::ucx {

using device::FlushDecision;

FlushCounts& flush_counts() {
  static FlushCounts counts;
  return counts;
}

Flusher::Flusher(Fabric& fabric, const Segment& segment) : fabric_(fabric) {
  if (fabric.flush != FlushDecision::read_back || segment.bytes() == 0) return;
  loopback_.emplace(fabric, fabric.world.rank(), fabric.worker.address(), segment.card(0));
}

void Flusher::after_batch(std::int64_t latest) {
  ++flush_counts().batches;
  if (fabric_.flush == FlushDecision::driver_call) {
    device::flush_network_writes();
    ++flush_counts().driver_calls;
  } else if (loopback_) {
    read_back(latest);
    ++flush_counts().read_backs;
  }
}

// This runs while a plan advances, so it must not use a wait that advances plans.
void Flusher::read_back(std::int64_t offset) {
  const double timeout = fabric_.world.timeout();
  group::IdleTimer timer;
  for (Request read = loopback_->get(offset, scratch_); !loopback_->test(read);) {
    fabric_.worker.progress();
    if (timeout > 0 && timer.idle_seconds() > timeout) {
      fail(ErrorKind::timeout, "reading back received data took more than {} s", timeout);
    }
  }
}

}  // namespace gridloom::transport::ucx
