// Sums as nests of loops, from which the host and the GPU both start.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <gridloom/axes.hpp>

#include "kernels/sum_parts.hpp"
#include "schedule/sum.hpp"

namespace gridloom::kernels {

/// One for the parts of an element, and one for each axis.
inline constexpr int max_sum_loops = max_axes + 1;

/// A sum's fewest loops, fastest first. Loop 0 counts the numbers of a run, which lie side by side
/// in the target and in all terms.
struct SumLoops {
  using ByLoop = std::array<std::int64_t, max_sum_loops>;

  /// In bytes.
  struct Place {
    std::int64_t offset = 0;
    ByLoop strides{};
  };

  /// The first of its blocks. The others differ only in their places.
  const schedule::Sum* sum = nullptr;
  int depth = 1;
  ByLoop counts{};            ///< From `depth` on, they are 1.
  std::vector<Place> places;  ///< The target's, and then each term's.

  /// Puts loop `from` where the faster loop `to` is, which moves outwards with those between.
  void move_inwards(int from, int to);
};

/// The results point into `pass`. The two faces across the fastest axis share their cache lines, so
/// they become one nest, and memory is passed over once.
std::vector<SumLoops> loops_of(const schedule::SumPass& pass);

}  // namespace gridloom::kernels
