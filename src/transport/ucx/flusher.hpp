#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "transport/ucx/peer.hpp"

namespace gridloom::transport::ucx {

/// What this process's receive paths have done.
struct FlushCounts {
  std::atomic<std::int64_t> batches = 0;
  std::atomic<std::int64_t> driver_calls = 0;
  std::atomic<std::int64_t> read_backs = 0;
};

FlushCounts& flush_counts();

/// Makes what the network has written into a segment visible to later kernels, in the way that the
/// fabric decided.
class Flusher {
 public:
  Flusher(Fabric& fabric, const Segment& segment);

  /// Call it once for each batch of arrivals, before anything reads them. One of them starts
  /// `latest` bytes into the segment. It waits for no other rank.
  void after_batch(std::int64_t latest);

 private:
  void read_back(std::int64_t offset);

  Fabric& fabric_;
  /// This rank's own segment, reached through UCX.
  std::optional<Peer> loopback_;
  std::array<std::byte, 1> scratch_{};
};

}  // namespace gridloom::transport::ucx
