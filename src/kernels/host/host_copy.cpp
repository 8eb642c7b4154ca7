#include "kernels/host/host_copy.hpp"

#include <algorithm>
#include <bit>

#include "kernels/host/kernels.hpp"

namespace gridloom::kernels {
namespace {

/// From about this size on, the arrays of a node's ranks no longer stay cached between calls.
/// Streaming too soon costs more than streaming too late.
constexpr std::int64_t least_streamed_call = 8 << 20;

/// Shorter rows have too few whole lines to stream.
constexpr std::int64_t least_streamed_row = 4 * line_bytes;

/// Less would not repay the way through the buffers of `copy_blocks`.
constexpr std::int64_t least_blocks_bytes = 8 << 10;

/// Whether tiles would move whole lines, and small elements by vectors or whole words.
bool suits_tiles(const Loops& loops) {
  const std::int64_t run = loops.run_bytes;
  return std::min(loops.loops[0].count, loops.loops[1].count) * run >= line_bytes &&
         (run > 8 || std::has_single_bit<std::uint64_t>(run));
}

/// The outermost loop that divides about evenly, which keeps threads far apart in the destination.
/// Failing that a long run, or else the longest loop.
int loop_to_share(const Loops& loops) {
  int longest = 0;
  for (int level = loops.depth - 1; level >= 0; --level) {
    if (loops.loops[level].count >= 64) return level;
    if (loops.loops[level].count > loops.loops[longest].count) longest = level;
  }
  return loops.run_bytes >= least_bytes_per_thread ? the_run : longest;
}

}  // namespace

Loops share(Loops loops, int level, std::int64_t part, std::int64_t parts) {
  const Loops::Loop whole =
      level == the_run ? Loops::Loop{loops.run_bytes, 1, 1} : loops.loops[level];
  const std::int64_t begin = whole.count * part / parts;
  const std::int64_t end = whole.count * (part + 1) / parts;
  (level == the_run ? loops.run_bytes : loops.loops[level].count) = end - begin;
  loops.from_offset += begin * whole.from_stride;
  loops.to_offset += begin * whole.to_stride;
  return loops;
}

bool arrange_tiles(Loops& loops) {
  if (loops.run_bytes > line_bytes) return false;
  const auto first = loops.loops.begin();
  const auto fastest = std::min_element(
      first, first + loops.depth, [](auto& a, auto& b) { return a.from_stride < b.from_stride; });
  if (fastest == first) return false;
  std::rotate(first + 1, fastest, fastest + 1);
  return true;
}

CopyKernel kernel_for_runs(std::int64_t run_bytes, Stores stores) {
  if (run_bytes <= line_bytes) return copy_short_runs;
  const bool streams = stores == Stores::streaming && run_bytes >= least_streamed_row;
  return streams ? stream_long_runs : copy_long_runs;
}

Stores stores_for(std::int64_t bytes_per_call) {
  return bytes_per_call >= least_streamed_call ? Stores::streaming : Stores::cached;
}

HostCopy::HostCopy(const Shape& shape, Stores stores) : simd_(&dispatch_simd()) {
  if (shape.bytes() == 0) return;
  loops_ = reduce(shape);

  const std::int64_t run = loops_.run_bytes;
  const bool may_stream = stores == Stores::streaming;
  Loops tiled = loops_;
  if (!arrange_tiles(tiled)) {
    kernel_ = kernel_for_runs(run, stores);
  } else if (!suits_tiles(tiled) && shape.bytes() >= least_blocks_bytes) {
    kernel_ = may_stream ? stream_blocks : copy_blocks;
  } else {
    loops_ = tiled;
    const Loops::Loop& down = loops_.loops[0];
    const bool streams =
        may_stream && down.to_stride == run && down.count * run >= least_streamed_row;
    kernel_ = streams ? stream_tiles : copy_tiles;
  }

  shared_loop_ = loop_to_share(loops_);
  const std::int64_t pieces =
      shared_loop_ == the_run ? run / least_streamed_row : loops_.loops[shared_loop_].count;
  most_threads_ = std::min(pieces, shape.bytes() / least_bytes_per_thread);
}

void HostCopy::run(const std::byte* from, std::byte* to, ThreadPool* pool) const {
  if (kernel_ == nullptr) return;
  const std::int64_t parts = std::min<std::int64_t>(most_threads_, pool ? pool->size() : 1);
  if (parts <= 1) return kernel_(*simd_, loops_, from, to);
  pool->run([&](int part) {
    if (part < parts) kernel_(*simd_, share(loops_, shared_loop_, part, parts), from, to);
  });
}

std::string simd_target() { return dispatch_simd().target; }

}  // namespace gridloom::kernels
