// Permutations whose fastest loops are too short for tiles, such as those of a cell's components.
// A block that has long runs on both sides is read into a buffer, permuted into a second one, and
// written out. The buffers' orders let short loops merge with their neighbours.
#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "kernels/host/kernels.hpp"
#include "kernels/host/odometer.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {
namespace {

constexpr std::int64_t buffer_bytes = 72 * kib;

/// The loops that make up a block's runs on one side, fastest first.
using Levels = AxisList<int>;

/// Widens `block` along `order` until its runs have `bytes`, and returns the loops that it took.
Levels widen(Extents& block, const Loops& loops, const Levels& order, std::int64_t bytes) {
  Levels taken;
  std::int64_t run = loops.run_bytes;
  for (const int level : order) {
    taken.push_back(level);
    const std::int64_t count = loops.loops[level].count;
    const auto wanted =
        static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(divide_up(bytes, run)));
    block[level] = std::max(block[level], std::min(count, wanted));
    run *= count;
    if (run >= bytes) break;
  }
  return taken;
}

/// `first`, and then what it lacks of `rest`.
Levels followed_by(Levels first, const Levels& rest) {
  for (const int level : rest) {
    if (std::ranges::find(first, level) == first.end()) first.push_back(level);
  }
  return first;
}

/// How a copy is cut, and the orders of its two buffers.
struct Blocks {
  explicit Blocks(const Loops& loops) {
    Levels written = Levels::filled(loops.depth, 0);
    std::iota(written.begin(), written.end(), 0);
    read = written;
    for (int i = 0; i < read.size(); ++i) {
      const auto stride = [&](int level) { return loops.loops[level].from_stride; };
      std::swap(read[i], *std::ranges::min_element(read.begin() + i, read.end(), {}, stride));
    }
    // The two sides' runs are halved in turn until the block fits a first-level cache, or else
    // the buffers, if the runs would get too short for memory.
    for (std::int64_t reading = 16 * kib, writing = reading;;
         (reading < writing ? writing : reading) /= 2) {
      extents = Extents::filled(loops.depth, 1);
      first = followed_by(widen(extents, loops, read, reading), written);
      second = followed_by(widen(extents, loops, written, writing), read);
      const auto bytes =
          std::accumulate(extents.begin(), extents.end(), loops.run_bytes, std::multiplies());
      if (bytes <= (reading > 256 ? 16 * kib : buffer_bytes - line_bytes)) break;
    }
  }

  Extents extents;
  Levels read;  ///< The source's order, in which the blocks are taken.
  Levels first;
  Levels second;
};

void copy_runs(const Simd& simd, const Loops& loops, Stores stores, const std::byte* from,
               std::byte* to) {
  kernel_for_runs(loops.run_bytes, stores)(simd, loops, from, to);
}

/// Calls `copy(from, to)` for each position of the loops from 2 on.
template <class Copy>
void for_each_plane(const Loops& loops, const std::byte* from, std::byte* to, const Copy& copy) {
  Odometer plane(loops, 2);
  do {
    copy(from + plane.from(), to + plane.to());
  } while (plane.advance());
}

template <int word>
void gather_words(std::span<const std::uint32_t> offsets, const std::byte* from, std::byte* to) {
#pragma GCC unroll 8
  for (const std::uint32_t offset : offsets) {
    std::memcpy(to, from + offset, word);
    to += word;
  }
}

/// Element by element. The offsets of the fastest loops are listed, if those are short and many.
/// Otherwise the longest loops go innermost.
void gather(const Simd& simd, Loops loops, const std::byte* from, std::byte* to) {
  std::array<std::uint32_t, 512> offsets{0};
  std::size_t count = 1;
  int listed = 0;
  for (; listed < loops.depth && count * loops.loops[listed].count <= offsets.size(); ++listed) {
    const Loops::Loop& loop = loops.loops[listed];
    for (std::size_t i = count; i < count * loop.count; ++i)
      offsets[i] = offsets[i - count] + loop.from_stride;
    count *= loop.count;
  }
  const auto word = static_cast<std::uint64_t>(loops.run_bytes);
  if (count >= 16 && word <= 16 && std::has_single_bit(word)) {
    constexpr std::array by_word{gather_words<1>, gather_words<2>, gather_words<4>, gather_words<8>,
                                 gather_words<16>};
    Odometer rest(loops, listed);
    do {
      by_word[std::countr_zero(word)]({offsets.data(), count}, from + rest.from(), to + rest.to());
    } while (rest.advance());
    return;
  }
  const auto end = loops.loops.begin() + loops.depth;
  for (const auto next : {loops.loops.begin(), loops.loops.begin() + 1}) {
    std::iter_swap(next, std::ranges::max_element(next, end, {}, &Loops::Loop::count));
  }
  copy_short_runs(simd, loops, from, to);
}

/// Between the buffers, which are dense and have a line to spare.
void permute(const Simd& simd, Loops loops, const std::byte* from, std::byte* to) {
  const std::int64_t run = loops.run_bytes;
  if (run > line_bytes) return copy_runs(simd, loops, Stores::cached, from, to);
  if (!std::has_single_bit<std::uint64_t>(run) && loops.loops[0].count >= 8) {
    // Whole words are moved, in the order of their places, so each covers what the last overran.
    loops.run_bytes = std::bit_ceil<std::uint64_t>(run);
    return copy_short_runs(simd, loops, from, to);
  }
  if (!arrange_tiles(loops)) return copy_short_runs(simd, loops, from, to);

  const Loops::Loop down = loops.loops[0];
  const Loops::Loop across = loops.loops[1];
  const auto join =
      across.to_stride == down.count * run ? simd.interleave_for(run, down.count, true) : nullptr;
  const auto part = down.from_stride == across.count * run
                        ? simd.interleave_for(run, across.count, false)
                        : nullptr;
  if (join != nullptr && across.count * run >= line_bytes) {
    for_each_plane(loops, from, to,
                   [&](auto* in, auto* out) { join(in, out, down.from_stride, across.count); });
  } else if (part != nullptr && down.count * run >= line_bytes) {
    for_each_plane(loops, from, to,
                   [&](auto* in, auto* out) { part(in, out, across.to_stride, down.count); });
  } else if (down.count * run >= line_bytes && across.count * run >= block_bytes) {
    copy_tiles(simd, loops, from, to);
  } else {
    gather(simd, reduce(loops), from, to);
  }
}

void move_blocks(const Simd& simd, const Loops& loops, Stores stores, const std::byte* from,
                 std::byte* to) {
  alignas(line_bytes) std::byte buffers[2][buffer_bytes];
  const Blocks blocks(loops);
  Extents corner = Extents::filled(loops.depth, 0);
  for (bool is_done = false; !is_done;) {
    Loops in = loops;
    Loops out = loops;
    Loops between{.run_bytes = loops.run_bytes, .depth = loops.depth};
    in.to_offset = out.from_offset = 0;
    for (int l = 0; l < loops.depth; ++l) {
      const Loops::Loop& loop = loops.loops[l];
      in.loops[l].count = out.loops[l].count = between.loops[l].count =
          std::min(blocks.extents[l], loop.count - corner[l]);
      in.from_offset += corner[l] * loop.from_stride;
      out.to_offset += corner[l] * loop.to_stride;
    }
    std::int64_t stride = loops.run_bytes;
    for (const int l : blocks.first) {
      in.loops[l].to_stride = between.loops[l].from_stride = stride;
      stride *= in.loops[l].count;
    }
    stride = loops.run_bytes;
    for (const int l : blocks.second) {
      out.loops[l].from_stride = between.loops[l].to_stride = stride;
      stride *= in.loops[l].count;
    }
    copy_runs(simd, reduce(in), Stores::cached, from, buffers[0]);
    permute(simd, reduce(between), buffers[0], buffers[1]);
    copy_runs(simd, reduce(out), stores, buffers[1], to);

    is_done = std::ranges::none_of(blocks.read, [&](int l) {
      corner[l] += blocks.extents[l];
      if (corner[l] >= loops.loops[l].count) corner[l] = 0;
      return corner[l] > 0;
    });
  }
}

}  // namespace

void copy_blocks(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to) {
  move_blocks(simd, loops, Stores::cached, from, to);
}

void stream_blocks(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to) {
  move_blocks(simd, loops, Stores::streaming, from, to);
}

}  // namespace gridloom::kernels
