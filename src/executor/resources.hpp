#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <gridloom/options.hpp>

#include "device/runtime.hpp"
#include "device/sharing.hpp"
#include "executor/failure/wait_graph.hpp"
#include "group/notices.hpp"
#include "group/retire_list.hpp"
#include "kernels/batches.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/host/thread_pool.hpp"
#include "symmetric/heap.hpp"
#include "transport/transport.hpp"

namespace gridloom::executor {

/// What a context lends to its plans, all of which it outlives.
struct Resources {
  const ContextOptions& options;
  group::Group& world;
  group::Notices& notices;
  WaitGraph& wait_graph;
  group::RetireList& retire_list;
  symmetric::Heap& heap;       ///< Of the context's kind of memory.
  symmetric::Heap& host_heap;  ///< The same one, in a host context.
  transport::TransportBackend& backend;
  kernels::ThreadPool& pool;
  int gpu = -1;  ///< The ordinal, or -1 in a host context.
  /// Whether ranks of this node share a GPU in time slices, where a spinning kernel wastes a slice.
  bool time_sliced = false;
  device::Sharing gpu_sharing{};
  /// What schedules are made for.
  schedule::Machine machine{};
  /// Equal on all ranks.
  std::uint64_t next_plan = 0;

  [[nodiscard]] bool on_device() const { return gpu >= 0; }
  /// The same on all ranks.
  [[nodiscard]] bool maps_all_ranks() const {
    return std::ssize(heap.mapped_ranks()) == world.size();
  }
  [[nodiscard]] std::uint64_t timeout_ns() const {
    return static_cast<std::uint64_t>(*options.timeout * 1e9);
  }
};

/// `batches`, prepared for the context's memory. `bytes_per_call` chooses the host's kind of
/// stores, and `device_state` stops a GPU's copies once the plan has failed.
std::unique_ptr<kernels::Batches> prepare(const Resources& resources,
                                          const std::vector<kernels::Batch>& batches,
                                          std::int64_t bytes_per_call,
                                          kernels::gpu::DeviceState* device_state);

}  // namespace gridloom::executor
