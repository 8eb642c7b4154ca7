// What the host hands to the FFT kernels. Only `Kernels` needs a GPU compiler.
//
// A *pass* transforms all lines along one axis. A block takes a *tile* of them at a time: it loads
// them, transforms them in shared memory, and stores each result in its owner's array. A step of
// two axes has two passes, which meet in a *ring* of a few planes that stays in the L2 cache. One
// *batch* of planes fills a slot of it. The vendor's library takes other lengths a batch at a time.
//
// A tile holds few long lines, and would read only a little of each row across them. The first pass
// then cuts its rows into *strips*, each of which is what one tile of the second reads in one run.
//
// Offsets and strides count real numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <gridloom/axes.hpp>
#include <gridloom/stream.hpp>

#include "device/grid.hpp"
#include "kernels/fft/kept_modes.hpp"
#include "kernels/fft/multiplier.hpp"
#include "kernels/gpu/divisor.hpp"
#include "kernels/gpu/phases.hpp"
#include "support/gpu_cache.hpp"

namespace gridloom::kernels::gpu_fft {

using gpu::Divisor;

/// A cosine or sine of complex cells takes their two parts for one more axis.
inline constexpr int most_axes = max_axes + 1;
inline constexpr int most_stages = 6;  ///< Of butterflies.
inline constexpr int most_slots = 64;

/// On one multiprocessor, at 72 registers each in single precision and 128 in double.
constexpr int resident_threads(int real_bytes) { return real_bytes == 4 ? 896 : 512; }

/// A complex number that moves in one access.
template <class Real>
struct alignas(2 * sizeof(Real)) Point {
  Real re;
  Real im;
};

/// Arrays that a pass reads. Streaming data soon pushes them out of the L1 cache, so blocks keep a
/// copy in shared memory where there is room.
struct Table {
  /// The last has a matrix's rows, which an earlier kernel may write.
  enum Kind { of_stages, of_sides, of_owners, of_rows, kinds };

  const std::byte* start = nullptr;
  std::uint32_t bytes = 0;
  std::uint32_t copy_at = 0;  ///< Or 0 if there is no copy.
};

/// An array in a Table.
template <class T>
struct Offset {
  std::int32_t bytes = -1;

  [[nodiscard]] constexpr bool exists() const { return bytes >= 0; }
  [[nodiscard]] constexpr const T* in(const std::byte* table) const {
    return static_cast<const T*>(static_cast<const void*>(table + bytes));
  }
};

/// The order in which a block's workers take the items of a tile. Neighbours take `side_by_side`
/// lines, then come the other items of those, and then further lines.
struct Spread {
  Divisor per_line{};
  Divisor side_by_side{};
  std::uint32_t items = 0;  ///< Of one segment of the tile.
};

/// What is done to a tile between two barriers, in place.
struct Stage {
  enum Kind : std::uint16_t {
    dft,      ///< One stage of a decimation in frequency. Its items are butterflies.
    product,  ///< Between a DFT and its inverse. `butterflies` has the place of each mode.
    solve,    ///< Of a tridiagonal system. An item is `step` rows of it.
  };
  static constexpr int products_at_once = 4;
  /// The real numbers that an item of a solve hands to the others of its line.
  static constexpr int carried_each = 10;

  Spread spread{};
  Kind kind = dft;
  std::uint16_t radix = 1;
  std::uint32_t step = 1;  ///< Between the places of a butterfly's points.
  /// The place of each one's first point, and in the upper half the index of its first twiddle.
  Offset<std::uint32_t> butterflies{};
  Offset<void> twiddles{};  ///< Points. A DFT's last stage has none.
  /// Where those would be too many, only the first group has them. These are the factors for each.
  Offset<void> group_factors{};

  /// Twiddles lie in groups of so many butterflies, and in each group mode by mode.
  static constexpr std::uint32_t group = 16;
  static constexpr std::uint32_t first_twiddle(std::uint32_t butterfly, int radix) {
    return butterfly / group * group * (radix - 1) + butterfly % group;
  }
};

/// A part of a sum: `weight` times the real number `index` of a line.
template <class Real>
struct alignas(2 * sizeof(Real)) Addend {
  Real weight;
  std::uint32_t index;
};

/// The way between a line's cells in an array and the points of its DFT.
struct Side {
  enum Method {
    points,  ///< A point is a complex cell, or two real ones.
    pairs,   ///< Modes k and n - k of a real line, and the same points of the DFT that packs it.
    reals,   ///< A point is one real cell of an odd line.
    half,    ///< The modes of such a line. The other points are their mirror images.
    sums,    ///< Each real number is a weighted sum of a few on the other side.
  };
  /// An item is `u + r * per_line` for each `r` below this, so that many loads are in flight.
  static constexpr int unrolled(Method method) { return method == pairs ? 4 : 8; }

  Method method = points;
  bool is_complex = true;
  bool conjugates = false;
  /// Whether each point lies as a Point, if its array starts as one.
  bool is_aligned = false;
  /// Whether the stage next to it then moves the points itself.
  bool joins_stage = false;
  /// Whether it has only the modes that `Pass::kept` says. Sums leave them out by themselves.
  bool is_truncated = false;
  bool multiplies = false;  ///< What it loads.
  float end_weight = 1;     ///< For the modes of a real line that are their own mirror images.
  Spread spread{};
  std::uint32_t count = 0;         ///< Of points, pairs or sums.
  Offset<std::uint16_t> places{};  ///< Of each point in the tile, unless they are in order.
  Offset<void> roots{};            ///< For each pair, a Point.
  const void* addends = nullptr;   ///< The first of each sum, then the second, and so on.
  std::uint32_t addends_each = 0;

  [[nodiscard]] constexpr bool moves_reals() const { return method == reals || method == sums; }
};

/// One axis, as a pass sees it.
struct Axis {
  Divisor tiles{};         ///< In a batch.
  std::uint32_t step = 1;  ///< Between them.
  std::uint32_t extent = 1;
  std::int64_t stride = 0;  ///< In the source.
  /// What each coordinate adds to the index in `Pass::owners`. None if owners do not cut the axis.
  Offset<std::uint32_t> cuts{};
};

/// A block of the results, in the memory of a Target.
struct Block {
  std::int64_t offset;  ///< Where the pass's first cell would lie.
  std::uint32_t strides[most_axes];
  std::int32_t target;
};

struct PaddingCell {
  std::uint32_t block;
  std::uint32_t cell;
};

/// Where one line of a tile, and those beside it along the first band, go in one block.
template <class Real>
struct alignas(16) BlockLines {
  Real* start;
  std::uint32_t cell_stride;
  std::uint32_t line_stride;
};

/// What a pass multiplies by. Its terms have been copied to device memory.
struct Product {
  Multiplier multiplier{};
  /// The axes that are the spectrum's. One before them has the parts of complex cells.
  int first_axis = 0;
  int end_axis = 0;
  /// These are for the pass's first cell, and count cells.
  std::array<std::uint32_t, most_axes> first_terms{};
  std::int64_t value_offset = 0;
  std::array<std::int64_t, most_axes> value_strides{};
};

/// The runs of memory that a full tile reads, if it has one band.
struct SourceRuns {
  std::uint32_t count = 0;
  std::uint32_t stride = 0;
  Divisor cache_lines{};        ///< Of each.
  bool are_prefetched = false;  ///< While the tile before is under way.
  /// Once read, so that the ring is not written back to memory. Their cache lines then hold nothing
  /// of another tile.
  bool are_discarded = false;
};

struct Pass {
  std::uint32_t points = 0;  ///< Of the DFT.
  std::uint32_t pitch = 0;   ///< Between the lines of a tile, in points.
  Side in{};
  Side out{};
  double factor = 1;
  int stage_count = 0;
  std::array<Stage, most_stages + 1> stages{};
  /// How the first and the last are spread where they join a side. The last is copied whole, since
  /// a kernel is slow to look it up.
  Spread loading{};
  Stage storing{};
  /// Whether that is the only stage, and takes its points from the source as well.
  bool stays_in_registers = false;
  KeptModes kept{};
  Product product{};

  int axis = 0;
  /// The two axes along which a tile has several lines. The first counts fastest.
  std::array<int, 2> bands{};
  Divisor first_band{};
  std::uint32_t second_band = 1;
  std::array<Axis, most_axes> axes{};
  Divisor tiles{};     ///< Of a batch, with their segments.
  Divisor segments{};  ///< Blocks that share a tile, which only `pack` and `unpack` allow.

  bool reads_ring = false;
  bool writes_ring = false;
  std::int64_t source_offset = 0;
  /// Those of `axis` and of the bands, once more: a kernel is slow to look them up.
  std::uint32_t cell_stride = 0;
  std::array<std::uint32_t, 2> band_strides{};
  SourceRuns runs{};
  Offset<Block> blocks{};
  Divisor block_count{};
  /// For each cell of a line, its block. None if there is only one.
  Offset<std::uint16_t> owners{};
  std::array<bool, 2> are_bands_cut{};  ///< Among the owners.
  /// Where results lie in strips, each cell of a strip's row is a block, which these bits select.
  std::uint32_t strip_mask = 0;
  /// Memory is slow to take a part of a sector, so each line also fills these.
  Offset<PaddingCell> padding_cells{};
  Spread padding{};
  std::array<Table, Table::kinds> tables{};

  [[nodiscard]] constexpr std::uint32_t lines() const { return first_band.value * second_band; }
};

/// In device memory. They are 0 between launches, so a graph can replay.
struct Counters {
  std::uint32_t drawn;
  std::uint32_t finished;
  std::uint32_t admission;  ///< An Admission.
  /// For each slot of the ring, the tiles that each pass has done there. Each has its own sector.
  struct alignas(32) {
    std::uint32_t tiles;
  } done[most_slots][2];
};

struct Field {
  const std::byte* in = nullptr;
  std::byte* own = nullptr;
  std::byte* slice_buffer = nullptr;
};

/// What differs from call to call.
struct Call {
  int field_count = 0;
  std::array<Field, max_fields> fields{};
  /// The slice's direct peers. They have been seen *ready* with this signature, or else `signals`
  /// see to that.
  const MappedPeer* peers = nullptr;
  int peer_count = 0;
  int signature = 0;
  gpu::DeviceState* state = nullptr;  ///< Nothing is written once it has failed.
  /// What the first block does before any begins. Only a small transform can take that on.
  gpu::BetweenWrites signals{};
};

struct Launch {
  Call call{};
  int pass_count = 1;
  std::array<Pass, 2> passes{};

  int axes = 0;
  std::array<Divisor, most_axes> batches_along{};
  std::array<std::uint32_t, most_axes> batch_extents{};
  /// Batches are counted through all fields.
  std::uint32_t first_batch = 0;
  std::uint32_t batches = 0;
  /// Of those. A launch with a ring has them all.
  std::uint32_t first_tile = 0;
  std::uint32_t tiles = 0;
  Divisor tiles_of_both{};
  /// Whether each block does whole batches, in a slot of its own, and so waits for no other.
  bool has_own_slots = false;
  std::uint32_t lag = 0;  ///< The batches that the first pass does before a second begins.

  std::byte* ring = nullptr;
  Divisor slots{};
  std::int64_t slot_numbers = 0;
  Counters* counters = nullptr;

  /// Shared memory holds a tile's points, its BlockLines, each target's address, and then tables.
  std::uint32_t block_lines_at = 0;
  std::uint32_t targets_at = 0;
  /// For `pack` and `unpack`, device memory holds the first two: the points of a whole batch, and
  /// so many BlockLines for each block of threads.
  std::byte* packed = nullptr;
  std::byte* block_lines = nullptr;
  std::uint32_t block_lines_each = 0;

  [[nodiscard]] constexpr bool shares_ring() const { return pass_count == 2 && !has_own_slots; }
  /// That a block draws at once.
  [[nodiscard]] constexpr std::uint32_t tiles_drawn() const {
    return has_own_slots ? tiles_of_both.value : 1;
  }
};

static_assert(sizeof(Launch) <= 4096, "the most that every GPU takes as a kernel's arguments");

/// Bytes on their way to device memory as a kernel's argument. So they are taken when the call is
/// made, and a graph keeps them.
struct Upload {
  std::uint64_t* to = nullptr;
  int count = 0;
  std::array<std::uint64_t, 508> words{};
};

enum class Kernel {
  transform,
  /// The same without truncation and products, whose code would cost it registers.
  plain,
  // For lengths that are left to the vendor's library, which transforms the packed points.
  pack,
  unpack,
};

template <class Real>
struct Kernels {
  /// Loads `transform` or `plain`, and the others. It is for planning, because loading a kernel
  /// lazily can deadlock behind one that is waiting. Returns whether they may start early.
  static bool load(Kernel kernel, std::int64_t shared_bytes);
  static void launch(Kernel kernel, const Launch& work, const device::Grid& grid, Stream stream);
  static void upload(const Upload& words, Stream stream);
};

/// What the kernels need of shared memory, beside what a launch asks for.
inline constexpr std::int64_t fixed_shared_bytes = 384;

}  // namespace gridloom::kernels::gpu_fft
