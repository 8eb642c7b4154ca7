// What the baselines share. Only this part of them differs between the host and a GPU.
#pragma once

#include <cstdint>
#include <vector>

#include <gridloom/layout.hpp>

#include "bench/backend.hpp"
#include "bench/baseline/host_loops.hpp"

namespace gridloom::cli::baseline {

/// Where the cells of `box` lie in the memory of `layout`.
inline geometry::View view_of(const Layout& layout, const Box& box) {
  return {layout.index(box.lo), layout.strides()};
}

/// Hand-written loops on the host, and one launch on a GPU. Blocks may be empty.
BlockCopy block_copy(const Backend& backend, std::vector<kernels::Shape> blocks);

/// Collective. Whether every rank's `count` fits an `int`.
bool fits_mpi_counts(std::int64_t count);

/// The send and receive buffers. MPI is not trusted with device memory, so on a GPU each has a
/// pinned twin. Copies refer to the same buffers.
class MessageBuffers {
 public:
  MessageBuffers(Backend& backend, std::int64_t bytes);

  /// Where to pack.
  [[nodiscard]] std::byte* outbox() const { return outbox_; }
  /// Waits for the first `bytes` of the outbox to be packed, and returns where MPI reads them.
  [[nodiscard]] const std::byte* post(std::int64_t bytes) const;

  /// Where MPI writes.
  [[nodiscard]] std::byte* inbox() const { return host_inbox_; }
  /// Returns where to unpack the first `bytes` of the inbox from. MPI may write the inbox again
  /// after the next `post`.
  [[nodiscard]] const std::byte* collect(std::int64_t bytes) const;

 private:
  const Backend* backend_;
  std::byte* outbox_;
  std::byte* inbox_;
  std::byte* host_outbox_;
  std::byte* host_inbox_;
};

}  // namespace gridloom::cli::baseline
