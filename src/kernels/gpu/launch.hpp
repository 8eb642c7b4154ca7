// What the host hands to the GPU kernel that copies and signals. Only `launch` and `load_kernels`
// need a GPU compiler.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <gridloom/axes.hpp>
#include <gridloom/stream.hpp>

#include "kernels/gpu/divisor.hpp"
#include "kernels/gpu/gates.hpp"
#include "kernels/gpu/phases.hpp"

namespace gridloom::kernels::gpu {

inline constexpr int block_threads = 256;

/// How many blocks the kernel is compiled to fit on one multiprocessor.
inline constexpr int resident_blocks = 4;

/// The cells of a permuting tile along the axis that is read fastest, and the one written fastest.
constexpr int tile_width(int element) { return element <= 4 ? 128 : 512 / element; }
constexpr int tile_height(int element) { return element <= 2 ? 128 : 64; }

/// One copy of less than 2 GiB, in tiles that blocks take in any order. It counts in bytes.
struct Job {
  std::int64_t from_offset;
  std::int64_t to_offset;
  std::int64_t from_stride[max_axes];
  std::int64_t to_stride[max_axes];
  /// In a permuting job, loop 0 is read fastest, loop 1 is written fastest, and both count tiles.
  Divisor count[max_axes];
  Divisor run;
  std::uint32_t depth;
  std::uint32_t tiles;
  std::uint32_t bytes;
  std::uint32_t alignment;  ///< Has a bit set for every address bit that the loops may change.
  std::uint32_t width;      ///< In a permuting job, the cells in loop 0; otherwise 0.
  std::uint32_t height;     ///< And in loop 1.
};

/// Memory that is fixed at planning, in which sweep `s` starts at `first + s * step`. If `first` is
/// null, the launch's own buffers are meant.
struct FieldPlace {
  std::byte* first;
  std::int64_t step;

  template <class Byte>
  [[nodiscard]] constexpr Byte* of(int sweep, Byte* buffer) const {
    return first != nullptr ? first + sweep * step : buffer;
  }
};

/// A job, in the two forms that its receiver may ask for.
struct Task {
  Job into_array;
  Job buffered;
  FieldPlace from;
  FieldPlace to;
  std::uint32_t first_tile;
  std::uint32_t end_tile;
  std::int32_t peer;   ///< Or -1 for this rank's own memory.
  std::int32_t field;  ///< The one that it copies, if the fields are unlike.
};

/// As `near_peers`.
inline constexpr int near_tasks = 32;

struct Launch : Phases {
  const Task* tasks = nullptr;
  std::uint32_t task_count = 0;
  std::uint32_t tiles = 0;                             ///< Per sweep.
  std::uint32_t tile_bytes = 0;                        ///< Of the jobs that do not permute.
  std::uint32_t element = 0;                           ///< Of the jobs that do, or 0.
  std::array<std::uint32_t, near_tasks> first_ends{};  ///< Past the last task, they equal `tiles`.

  Buffers buffers[max_fields];
  std::uint32_t buffered_fields = 0;  ///< Bit f: the own blocks of field f are buffered.

  bool is_unlike = false;  ///< Each task is for one field, and not for all.
  bool barrier = false;    ///< Nothing is written until every peer is ready.
  bool starts_early = false;

  /// If these have any phases, they take the place of peers: nothing is written until they are
  /// open.
  Gates gates;

  /// How often it goes through its tasks.
  [[nodiscard]] constexpr int sweeps() const { return is_unlike ? 1 : fields; }

  /// Blocks that need not wait draw their tiles from counters.
  [[nodiscard]] constexpr bool draws() const {
    return peer_count > 0 && (phases & await_ready) == 0;
  }
};

/// The tiles of each sweep that some of a launch's blocks share.
///
/// Tasks are listed peer by peer, and a block is slow to change tasks. So that all links work at
/// once, a launch that draws has an equal part for each destination, and each block stays in one.
struct Part {
  std::uint32_t count;  ///< Of the launch.
  std::uint32_t index;
  std::uint32_t first_tile;
  std::uint32_t tiles;
  std::uint32_t blocks;

  static constexpr Part of(const Launch& work, std::uint32_t block, std::uint32_t all_blocks) {
    std::uint32_t count = work.draws() ? work.peer_count + 1 : 1;
    count = count < max_parts ? count : max_parts;
    count = count < all_blocks ? count : all_blocks;
    if (count == 1) return {1, 0, 0, work.tiles, all_blocks};
    const std::uint32_t index = block % count;
    const std::uint32_t each = (work.tiles + count - 1) / count;
    const std::uint32_t first = index * each < work.tiles ? index * each : work.tiles;
    return {count, index, first, first + each < work.tiles ? each : work.tiles - first,
            (all_blocks - index + count - 1) / count};
  }
};

/// Loading a kernel lazily can deadlock behind one that is waiting, so planning loads them all.
/// Returns whether they may start early.
bool load_kernels();

void launch(const Launch& work, int blocks, Stream stream);
void launch(const BetweenWrites& signals, bool starts_early, Stream stream);

}  // namespace gridloom::kernels::gpu
