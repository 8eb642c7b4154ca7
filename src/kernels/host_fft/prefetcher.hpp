#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/host/cache_line.hpp"
#include "kernels/host/odometer.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::host_fft {

/// Fetches a thread's next lines a few cache lines at a time, between butterflies, so that the
/// arithmetic hides the wait for memory.
class Prefetcher {
 public:
  /// Spreads the source side of `loops` over butterflies of `work` points in all.
  void start(const Loops& loops, const std::byte* data, std::int64_t work) {
    loops_ = loops;
    runs_ = {loops_, 0};
    data_ = data;
    std::int64_t lines = divide_up(loops.run_bytes, line_bytes);
    for (int level = 0; level < loops.depth; ++level) lines *= loops.loops[level].count;
    lines_per_step_ = divide_up(lines * work_per_step, work + 1);
    until_step_ = 0;
    begin_run();
  }

  [[gnu::always_inline]] void advance(int points) {
    if ((until_step_ -= points) < 0) step();
  }

 private:
  /// A step must not ask for more lines than the core can have in flight, or it would wait.
  static constexpr std::int64_t work_per_step = 48;

  void begin_run() {
    next_ = data_ + runs_.from();
    lines_left_ = divide_up(line_offset(next_) + loops_.run_bytes, line_bytes);
  }

  [[gnu::noinline]] void step() {
    until_step_ += work_per_step;
    for (std::int64_t count = lines_per_step_; count > 0;) {
      const std::int64_t lines = std::min(count, lines_left_);
      for (std::int64_t i = 0; i < lines; ++i) prefetch(next_, i * line_bytes);
      count -= lines;
      if ((lines_left_ -= lines) > 0) {
        next_ += lines * line_bytes;
      } else if (runs_.advance()) {
        begin_run();
      } else {
        until_step_ = INT64_MAX;
        return;
      }
    }
  }

  std::int64_t until_step_ = INT64_MAX;
  std::int64_t lines_per_step_ = 0;
  Loops loops_;
  Odometer runs_{loops_, 0};
  const std::byte* data_ = nullptr;
  const std::byte* next_ = nullptr;
  std::int64_t lines_left_ = 0;  ///< In its run.
};

}  // namespace gridloom::kernels::host_fft
