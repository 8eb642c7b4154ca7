#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <gridloom/options.hpp>

#include "copy/batches.hpp"
#include "copy/gpu/launch.hpp"
#include "copy/host/thread_pool.hpp"
#include "device/runtime.hpp"
#include "exchange/holdups.hpp"
#include "group/ledger.hpp"
#include "group/notices.hpp"
#include "symmetric/heap.hpp"
#include "transport/transport.hpp"

namespace gridloom::exchange {

/// What a context lends to its plans, all of which it outlives.
struct Site {
  const ContextOptions& options;
  group::Group& world;
  group::Notices& notices;
  Holdups& holdups;
  group::Ledger& ledger;
  symmetric::Heap& heap;       ///< Of the context's kind of memory.
  symmetric::Heap& host_heap;  ///< The same one, in a host context.
  transport::Carrier& carrier;
  copy::ThreadPool& pool;
  int gpu = -1;  ///< The ordinal, or -1 in a host context.
  /// Whether ranks of this node share a GPU in time slices, where a spinning kernel wastes a slice.
  bool time_sliced = false;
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

/// `batches`, prepared for the site's memory. `bytes_per_call` chooses the host's kind of stores,
/// and `tally` stops a GPU's copies once the plan has failed.
std::unique_ptr<copy::Batches> prepare(const Site& site, const std::vector<copy::Batch>& batches,
                                       std::int64_t bytes_per_call, copy::gpu::Tally* tally);

}  // namespace gridloom::exchange
