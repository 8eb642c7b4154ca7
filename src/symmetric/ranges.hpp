#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "support/integer.hpp"

namespace gridloom::symmetric {

/// Hands out parts of [0, size), lowest first. Ranks that make the same calls get the same answers.
class Ranges {
 public:
  explicit Ranges(std::int64_t size) : size_(size) {}

  /// `length` is positive.
  std::optional<std::int64_t> take(std::int64_t length, std::int64_t alignment) {
    std::int64_t start = 0;
    for (const auto& [lo, hi] : taken_) {
      if (start + length <= lo) break;
      start = round_up(hi, alignment);
    }
    if (length > size_ - start) return std::nullopt;
    taken_.emplace(start, start + length);
    return start;
  }

  void give_back(std::int64_t start) { taken_.erase(start); }

 private:
  std::int64_t size_;
  std::map<std::int64_t, std::int64_t> taken_;
};

}  // namespace gridloom::symmetric
