// The order in which a reduction reads a box, and how threads share that.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gridloom/axes.hpp>

namespace gridloom::kernels::reduction {

/// Nested loops, the innermost first. Strides count numbers.
struct Loops {
  struct Loop {
    std::int64_t extent = 1;
    std::int64_t stride = 0;
    std::int64_t stride_in_line = 0;
  };

  struct Place {
    std::int64_t offset = 0;
    std::int64_t in_line = 0;
  };

  [[nodiscard]] constexpr Place place_of(std::int64_t iteration) const {
    Place place;
    for (int l = 0; l < count; ++l) {
      const std::int64_t outer = l + 1 < count ? iteration / loop[l].extent : 0;
      const std::int64_t index = iteration - outer * loop[l].extent;
      place.offset += index * loop[l].stride;
      place.in_line += index * loop[l].stride_in_line;
      iteration = outer;
    }
    return place;
  }

  Loop loop[max_axes + 1];
  int count = 0;
  std::int64_t iterations = 1;
};

/// The results come in *groups* of `width`, whose terms lie side by side in the field. A *line* is
/// as many such sets of terms as follow each other with no gap. A *read* takes the next `fold` sets
/// of a line, one term for each *lane*. A group's reads are cut into *segments*.
struct Walk {
  [[nodiscard]] constexpr std::int64_t lanes() const { return fold * width; }
  [[nodiscard]] constexpr std::int64_t results() const { return groups.iterations * width; }

  /// Calls `visit(place, count)` for the reads of a segment, at most `most` at a time. They go from
  /// `place` along the innermost loop.
  template <class Visit>
  constexpr void for_each_run(std::int64_t segment, std::int64_t most, const Visit& visit) const {
    const std::int64_t first = segment * segment_reads;
    const std::int64_t end = smaller(first + segment_reads, reads.iterations);
    const std::int64_t inner = reads.loop[0].extent;
    for (std::int64_t read = first, index = first % inner; read < end;) {
      const std::int64_t count = smaller(smaller(most, end - read), inner - index);
      visit(reads.place_of(read), count);
      read += count;
      index = index + count < inner ? index + count : 0;
    }
  }

  static constexpr std::int64_t smaller(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

  std::int64_t width = 1;
  std::int64_t line = 1;  ///< In numbers.
  std::int64_t fold = 1;
  Loops groups;
  Loops reads;
  std::int64_t segments = 1;
  std::int64_t segment_reads = 1;
  /// How many accumulators each result has afterwards. Each set of them is in the results' order.
  std::int64_t sets = 1;
};

/// A box that is not empty, as a reduction sees it.
struct Terms {
  Extents extents;
  Extents strides;  ///< In cells.
  Order order;
  AxisList<bool> is_reduced;
  int numbers_per_cell = 1;
};

/// The most lanes that a thread of the host works on at once.
inline constexpr std::int64_t host_lanes = 512;

/// A thread takes whole reads, and leaves one set for each segment.
Walk host_walk(const Terms& terms, int threads);
/// A thread takes one lane of one segment, and leaves its own accumulator.
Walk gpu_walk(const Terms& terms, std::int64_t threads);

}  // namespace gridloom::kernels::reduction
