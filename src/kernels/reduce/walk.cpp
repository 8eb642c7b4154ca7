#include "kernels/reduce/walk.hpp"

#include <algorithm>
#include <span>

#include "kernels/reduce/accumulators.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::reduction {
namespace {

void append(Loops& loops, Loops::Loop loop) {
  if (loop.extent == 1) return;
  loops.loop[loops.count++] = loop;
  loops.iterations *= loop.extent;
}

/// Without a fold yet, so its reads are whole lines.
Walk walk_by_lines(const Terms& terms) {
  Walk walk;
  walk.width = walk.line = terms.numbers_per_cell;
  for (const int axis : terms.order) {
    const std::int64_t extent = terms.extents[axis];
    const std::int64_t stride = terms.strides[axis] * terms.numbers_per_cell;
    if (terms.is_reduced[axis] && stride == walk.line) {
      walk.line *= extent;
    } else if (!terms.is_reduced[axis] && stride == walk.width && walk.line == walk.width) {
      walk.line = walk.width *= extent;
    } else {
      append(terms.is_reduced[axis] ? walk.reads : walk.groups, {extent, stride});
    }
  }
  return walk;
}

std::int64_t terms_per_result(const Walk& by_lines) {
  return by_lines.reads.iterations * (by_lines.line / by_lines.width);
}

/// Cuts the lines into reads of near-equal length, with a fold of at most `most`.
void fold_lines(Walk& walk, std::int64_t most) {
  const std::int64_t sets = walk.line / walk.width;
  const std::int64_t reads_per_line = divide_up(sets, std::max<std::int64_t>(most, 1));
  walk.fold = divide_up(sets, reads_per_line);
  const Loops lines = walk.reads;
  walk.reads = {};
  append(walk.reads, {reads_per_line, walk.lanes(), walk.lanes()});
  for (int l = 0; l < lines.count; ++l) append(walk.reads, lines.loop[l]);
}

void cut_into_segments(Walk& walk, std::int64_t most) {
  walk.segment_reads = divide_up(walk.reads.iterations, std::max<std::int64_t>(most, 1));
  walk.segments = divide_up(walk.reads.iterations, walk.segment_reads);
}

}  // namespace

Walk host_walk(const Terms& terms, int threads) {
  Walk walk = walk_by_lines(terms);
  // Lanes cost a merge each, but a single result is summed in registers.
  fold_lines(walk, walk.width == 1
                       ? terms_per_carry
                       : std::min(host_lanes / walk.width, terms_per_result(walk) / 32));
  const std::int64_t tasks = walk.groups.iterations * divide_up(walk.lanes(), host_lanes);
  cut_into_segments(walk, tasks < std::int64_t{8} * threads ? threads : 1);
  walk.sets = walk.segments;
  return walk;
}

Walk gpu_walk(const Terms& terms, std::int64_t threads) {
  constexpr std::int64_t least_reads = 16;
  Walk walk = walk_by_lines(terms);
  const std::int64_t each = terms_per_result(walk);
  // Lanes fill the GPU. Beyond that, they make wider accesses but more accumulators to write.
  const std::int64_t to_fill =
      std::min({512 / walk.width, threads / walk.results(), each / least_reads});
  fold_lines(walk, std::max(to_fill, std::min(16 / walk.width, each / 128)));

  // A thread divides to find each run of the innermost loop, so that must not be short.
  const std::span loops(walk.reads.loop, walk.reads.count);
  const auto inner = std::ranges::max_element(
      loops, {}, [&](const Loops::Loop& loop) { return std::min(loop.extent, 4 * least_reads); });
  if (inner != loops.end()) std::rotate(loops.begin(), inner, inner + 1);

  cut_into_segments(
      walk, std::min(threads / (walk.results() * walk.fold), walk.reads.iterations / least_reads));
  walk.sets = walk.segments * walk.fold;
  return walk;
}

}  // namespace gridloom::kernels::reduction
