#pragma once

#include <array>
#include <cstdint>

#include "kernels/shape.hpp"

namespace gridloom::kernels {

/// Counts through the loops from `first` outwards, and keeps the byte offsets of both sides.
/// No loop may be empty.
class Odometer {
 public:
  Odometer(const Loops& loops, int first)
      : loops_(&loops), first_(first), from_(loops.from_offset), to_(loops.to_offset) {}

  [[nodiscard]] std::int64_t from() const { return from_; }
  [[nodiscard]] std::int64_t to() const { return to_; }

  /// Takes one step. After the last position it returns false and starts again.
  bool advance() {
    for (int level = first_; level < loops_->depth; ++level) {
      const Loops::Loop& loop = loops_->loops[level];
      if (++index_[level] < loop.count) {
        from_ += loop.from_stride;
        to_ += loop.to_stride;
        return true;
      }
      index_[level] = 0;
      from_ -= (loop.count - 1) * loop.from_stride;
      to_ -= (loop.count - 1) * loop.to_stride;
    }
    return false;
  }

 private:
  const Loops* loops_;
  int first_;
  std::int64_t from_;
  std::int64_t to_;
  std::array<std::int64_t, max_axes> index_{};
};

}  // namespace gridloom::kernels
