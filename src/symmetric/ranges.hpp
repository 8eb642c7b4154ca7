#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <optional>

#include "support/integer.hpp"

namespace gridloom::symmetric {

/// Hands out parts of [0, size), lowest first. Ranks that make the same calls get the same answers.
/// It keeps only the gaps, so its cost does not grow with what is taken.
class Ranges {
 public:
  struct Gap {
    std::int64_t lo = 0;
    std::int64_t hi = 0;
  };

  explicit Ranges(std::int64_t size) : gaps_{{0, size}} {}

  /// `length` is positive.
  std::optional<std::int64_t> take(std::int64_t length, std::int64_t alignment) {
    for (const auto& entry : gaps_) {
      const auto [lo, hi] = Gap{entry.first, entry.second};
      const std::int64_t start = round_up(lo, alignment);
      if (length > hi - start) continue;
      gaps_.erase(lo);
      if (lo < start) gaps_[lo] = start;
      if (start + length < hi) gaps_[start + length] = hi;
      return start;
    }
    return std::nullopt;
  }

  /// Returns the gap that the range is now part of.
  Gap give_back(std::int64_t start, std::int64_t length) {
    Gap gap{start, start + length};
    if (const auto above = gaps_.extract(gap.hi)) gap.hi = above.mapped();
    const auto next = gaps_.lower_bound(start);
    if (next != gaps_.begin() && std::prev(next)->second == start) gap.lo = std::prev(next)->first;
    gaps_[gap.lo] = gap.hi;
    return gap;
  }

 private:
  std::map<std::int64_t, std::int64_t> gaps_;
};

}  // namespace gridloom::symmetric
