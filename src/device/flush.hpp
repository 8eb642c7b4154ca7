// A signal that the host has seen does not prove that a kernel will see the data before it. This
// decides whether data that the network wrote into GPU memory needs a flush first.
#pragma once

#include <gridloom/options.hpp>

#include "device/runtime.hpp"

namespace gridloom::device {

/// How data reaches the GPU.
struct Path {
  /// False only if it is known not to come by GPUDirect RDMA.
  bool may_be_rdma = true;
  /// Such as mlx5 with Data Direct.
  bool adapter_forces_flush = false;
};

struct FlushDecision {
  enum Method {
    none,
    driver_call,
    /// A small read of the received buffer through the same adapter. The driver's call does nothing
    /// where the driver believes that writes are ordered.
    read_back,
  } method = none;
  const char* reason = "";
};

/// `gpu` is the rank's own.
FlushDecision decide_flush(Flush setting, const Properties& gpu, const Path& path);

/// The driver's call: later kernels on the current GPU see what the network has written into it.
/// Each GPU runtime implements these.
void flush_network_writes();
/// The same, between the earlier and the later work in `stream`. It only enqueues.
void flush_network_writes(Stream stream);

}  // namespace gridloom::device
