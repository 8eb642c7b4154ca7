#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "kernels/host/thread_pool.hpp"
#include "kernels/shape.hpp"

namespace gridloom::kernels {

struct Simd;
using CopyKernel = void (*)(const Simd&, const Loops&, const std::byte* from, std::byte* to);

/// Streaming stores pass the caches by. They save reading each line before it is written, but
/// leave nothing cached for the next reader.
enum class Stores { cached, streaming };

/// Which stores suit a rank that writes this many bytes in one call.
Stores stores_for(std::int64_t bytes_per_call);

/// A planned copy in host memory. It reads and writes no byte outside its block, so others may
/// write the neighbouring cells meanwhile.
class HostCopy {
 public:
  /// `Stores::streaming` is a wish: rows of only a few cache lines are still cached.
  HostCopy(const Shape& shape, Stores stores);

  /// `from` and `to` are the starts of the buffers, at any alignment. A large copy is shared with
  /// `pool`. On return, a release store by the caller publishes all that was written, streamed or
  /// not. It allocates nothing, but may take 160 KiB of stack. Any number of threads may run one
  /// copy at once.
  void run(const std::byte* from, std::byte* to, ThreadPool* pool = nullptr) const;

 private:
  const Simd* simd_;
  Loops loops_;
  CopyKernel kernel_ = nullptr;  ///< Null for an empty block.
  std::int64_t most_threads_ = 1;
  int shared_loop_ = 0;  ///< The loop that threads divide.
};

/// The SIMD target that dispatch chose, such as "AVX3".
std::string simd_target();

}  // namespace gridloom::kernels
