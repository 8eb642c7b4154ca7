#include "kernels/gpu_fft/grid.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "kernels/gpu_fft/pass.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::gpu_fft {
namespace {

/// How long a tile of each pass takes so many workers, in points that one of them goes through.
std::int64_t duration(const Launch& launch, std::int64_t workers) {
  std::int64_t points = 0;
  for (const Pass& pass : std::span(launch.passes).first(launch.pass_count)) {
    const auto add = [&](const Spread& spread) {
      points += divide_up(spread.items, workers) * divide_up(pass.points, spread.per_line.value);
    };
    if (!pass.in.joins_stage) add(pass.in.spread);
    if (!pass.out.joins_stage) add(pass.out.spread);
    for (const Stage& stage : std::span(pass.stages).first(pass.stage_count)) add(stage.spread);
  }
  return points;
}

/// That are as quick as the `most`.
std::int64_t fewest_workers(const Launch& launch, std::int64_t warp, std::int64_t most) {
  std::int64_t workers = most / warp * warp;
  while (workers > warp && duration(launch, workers - warp) == duration(launch, workers)) {
    workers -= warp;
  }
  return workers;
}

struct Blocks {
  std::int64_t resident;  ///< On a multiprocessor.
  std::int64_t workers;
};

/// As many as `fit` in shared memory, unless fewer share a tile's items much more evenly.
Blocks choose_blocks(const Launch& launch, std::int64_t fit, std::int64_t all_threads,
                     std::int64_t warp) {
  const auto at_most = [&](std::int64_t count) {
    const std::int64_t workers =
        fewest_workers(launch, warp, std::max<std::int64_t>(all_threads / count - warp, 128));
    return Blocks{std::min(count, all_threads / (workers + warp)), workers};
  };
  Blocks best = at_most(fit);
  for (std::int64_t count = best.resident - 1; count >= 2; --count) {
    const Blocks fewer = at_most(count);
    if (10 * fewer.resident * duration(launch, best.workers) >
        12 * best.resident * duration(launch, fewer.workers)) {
      best = fewer;
    }
  }
  return best;
}

/// Puts copies of the tables after the first `bytes` of shared memory, and returns where they end.
std::int64_t place_tables(Launch& launch, std::int64_t bytes, std::int64_t most_bytes) {
  most_bytes = std::min(most_bytes, bytes + bytes / 2 + 8 * kib);
  for (const int kind : {Table::of_rows, Table::of_stages, Table::of_owners, Table::of_sides}) {
    for (Pass& pass : std::span(launch.passes).first(launch.pass_count)) {
      Table& table = pass.tables[kind];
      const Table& firsts = launch.passes[0].tables[kind];
      const bool is_spare = kind == Table::of_sides && pass.in.joins_stage && pass.out.joins_stage;
      if (is_spare || table.bytes == 0) continue;
      if (firsts.start == table.start && firsts.copy_at != 0) {
        table.copy_at = firsts.copy_at;
      } else if (bytes + table.bytes <= most_bytes) {
        table.copy_at = std::exchange(bytes, bytes + table.bytes);
      }
    }
  }
  return bytes;
}

}  // namespace

device::Grid plan_grid(Launch& launch, const GridRequest& request) {
  const auto& [gpu, sharing, real_bytes, target_count, is_packed, batches] = request;
  std::int64_t point_count = 0;
  std::int64_t line_count = 0;
  for (const Pass& pass : std::span(launch.passes).first(launch.pass_count)) {
    raise_to(point_count, pass.lines() * pass.pitch);
    raise_to(line_count, std::int64_t{pass.second_band} * pass.block_count.value);
  }
  if (is_packed) {
    launch.block_lines_each = line_count;
  } else {
    launch.block_lines_at = round_up(point_count * 2 * real_bytes, 16);
    launch.targets_at = launch.block_lines_at + line_count * sizeof(BlockLines<float>);
  }
  std::int64_t bytes = round_up(launch.targets_at + target_count * sizeof(std::byte*), 16);
  if (!is_packed) bytes = place_tables(launch, bytes, gpu.shared_bytes - fixed_shared_bytes);

  const std::int64_t warp = gpu.is_amd ? 64 : 32;
  constexpr std::int64_t drivers_bytes = kib;  // For each block.
  std::int64_t fit =
      (gpu.shared_bytes + drivers_bytes) / (bytes + fixed_shared_bytes + drivers_bytes);
  // Blocks that do whole batches may be few, and should then have all the threads. A rank that
  // shares its GPU cannot count on all of its multiprocessors.
  if (launch.has_own_slots) {
    const std::int64_t sure =
        sharing.ranks == 1 ? gpu.multiprocessors : divide_up(4 * gpu.multiprocessors, 5);
    fit = std::min(fit, divide_up(batches, sure));
  }
  const auto [resident, workers] = choose_blocks(launch, fit, resident_threads(real_bytes), warp);
  // Prefetching pays where a block has few others to hide its waits. The next tiles of many blocks
  // would not stay in the cache, or would push out a ring that does.
  const bool has_cached_ring =
      launch.pass_count == 2 && launch.slot_numbers * real_bytes <= 16 * mib;
  Pass& first = launch.passes[0];
  first.runs.are_prefetched =
      resident <= (has_cached_ring ? 1 : 2) || first.stages[0].kind == Stage::solve;
  return {static_cast<int>(resident * gpu.multiprocessors), static_cast<int>(workers + warp),
          static_cast<int>(bytes)};
}

// The second pass lags by more tiles than are under way, so that it hardly waits, and so does the
// next use of a slot. Ranks that share a cache have less room for that. Where a batch is far more
// than that, the waits matter less than the memory.
std::uint32_t plan_ring(Launch& launch, std::int64_t blocks, std::int64_t batches,
                        const device::Sharing& sharing) {
  const std::int64_t tiles =
      std::int64_t{launch.passes[0].tiles.value} + launch.passes[1].tiles.value;
  const auto batches_for = [&](std::int64_t percent) {
    return std::min<std::int64_t>(divide_up(blocks * percent, 100 * tiles), most_slots / 2 - 1);
  };
  const bool is_huge = tiles > 16 * blocks;
  launch.tiles_of_both = Divisor::of(tiles);
  if (launch.has_own_slots) {
    launch.slots = Divisor::of(std::min(blocks, batches));
    return 0;
  }
  const std::int64_t lag = is_huge ? 0 : batches_for(sharing.ranks == 1 ? 190 : 140);
  launch.slots = Divisor::of(is_huge ? 1 : std::min(lag + 1 + batches_for(100), batches));
  return lag;
}

// Each break costs the same, and the ranks then differ by the time between two.
int breaks_in(std::int64_t bytes, const device::Sharing& sharing) {
  if (sharing.ranks == 1 || sharing.limit >= 1 || bytes < 96 * mib) return 0;
  return static_cast<int>(std::sqrt(static_cast<double>(bytes) / (40 * mib)));
}

std::uint32_t next_break(std::uint32_t first, std::uint32_t all, int breaks,
                         const device::Sharing& sharing) {
  const std::int64_t parts = std::int64_t{breaks} * sharing.ranks + 1;
  for (std::int64_t part = sharing.index + 1; part < parts; part += sharing.ranks) {
    if (all * part / parts > first) return all * part / parts;
  }
  return all;
}

}  // namespace gridloom::kernels::gpu_fft
