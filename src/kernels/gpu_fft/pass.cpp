#include "kernels/gpu_fft/pass.hpp"

#include <algorithm>
#include <bit>

#include "support/integer.hpp"

namespace gridloom::kernels::gpu_fft {
namespace {

/// The axes that have several lines, fastest first.
std::vector<int> axes_by(const PerAxis& strides, const PassRequest& request) {
  std::vector<int> axes;
  for (int a = 0; a < most_axes; ++a) {
    if (a != request.axis && request.batch[a] > 1 && request.extents[a] > 1) axes.push_back(a);
  }
  std::ranges::stable_sort(axes, {}, [&](int a) { return strides[a]; });
  return axes;
}

/// Those of them that are faster than the lines themselves.
std::vector<int> axes_across(const PerAxis& strides, const PassRequest& request) {
  std::vector<int> axes = axes_by(strides, request);
  std::erase_if(axes, [&](int a) { return strides[a] > strides[request.axis]; });
  return axes;
}

/// The lines of a tile, along its two bands.
struct Bands {
  std::array<int, 2> axes{};
  std::array<std::int64_t, 2> lines{};
  /// Whether the source's rows lie along one, and the owners' along the other.
  bool are_crossed = false;

  [[nodiscard]] std::int64_t count() const { return lines[0] * lines[1]; }
};

Bands choose_axes(const PassRequest& request) {
  const std::vector<int> from = axes_across(request.source_strides, request);
  const std::vector<int> to = axes_across(request.owned[0].strides, request);
  std::vector<int> chosen;
  const auto consider = [&](const std::vector<int>& axes, std::size_t most) {
    for (std::size_t i = 0; i < std::min(axes.size(), most); ++i) {
      if (axes[i] != request.axis && std::ranges::count(chosen, axes[i]) == 0) {
        chosen.push_back(axes[i]);
      }
    }
  };
  for (const std::size_t most : {1, 2}) {
    consider(from, most);
    consider(to, most);
  }
  consider(axes_by(request.source_strides, request), 2);
  consider({0, 1, 2}, 3);
  return {{chosen[0], chosen[1]}, {}, !from.empty() && !to.empty() && from[0] != to[0]};
}

/// About `count` lines, which is a power of 2.
Bands with_lines(Bands bands, std::int64_t count, const PassRequest& request) {
  const auto extent = [&](int b) {
    return std::min(request.batch[bands.axes[b]], request.extents[bands.axes[b]]);
  };
  const std::int64_t root = std::int64_t{1} << (std::bit_width<std::uint64_t>(count) - 1) / 2;
  // A warp takes its lines along the first band first, and should have a sector along the other.
  const std::int64_t across =
      bands.are_crossed ? std::min(std::max(root, count / 8), extent(1)) : 1;
  bands.lines[0] = std::min(extent(0), count / across);
  bands.lines[1] = std::min(extent(1), count / bands.lines[0]);
  return bands;
}

/// Where fewer lines lie side by side than shared memory has banks, the pitch spreads them evenly.
std::int64_t pitch_for(const LinePlan& plan, std::int64_t lines, std::int64_t point_bytes) {
  if (plan.is_packed) return round_up(plan.places, gpu_sector_bytes / point_bytes);
  if (lines == 1) return plan.places;
  const std::int64_t unit =
      std::max<std::int64_t>(gpu_line_bytes / point_bytes / std::bit_ceil<std::uint64_t>(lines), 1);
  return (divide_up(plan.places, unit) | 1) * unit;
}

Bands choose_bands(const PassRequest& request, const TileLimits& limits) {
  if (request.reads_strips()) return {{0, request.axis == 1 ? 2 : 1}, {request.strips.cells, 1}};
  const LinePlan& plan = *request.lines;
  const std::int64_t point_bytes = 2 * limits.real_bytes;
  const Bands axes = choose_axes(request);
  std::int64_t count = std::max<std::int64_t>(limits.wanted_bytes / (plan.points * point_bytes), 1);
  // Rows shorter than a cache line cost up to a quarter more time. But what is small enough to want
  // small tiles is in the cache, where a sector will do.
  const std::int64_t row =
      limits.is_small ? std::clamp(2 * count * point_bytes, gpu_sector_bytes, gpu_line_bytes)
                      : gpu_line_bytes;
  const auto widen_for = [&](const PerAxis& strides, const Side& side) {
    if (axes_across(strides, request).empty()) return;
    count =
        std::max<std::int64_t>(count, row / (side.is_complex ? point_bytes : limits.real_bytes));
  };
  widen_for(request.source_strides, plan.in);
  widen_for(request.owned[0].strides, plan.out);
  if (request.writes_strips() && !plan.is_packed) count = lines_for_strips(plan, limits);

  for (count = std::bit_floor<std::uint64_t>(count);; count /= 2) {
    const Bands bands = with_lines(axes, count, request);
    const std::int64_t bytes =
        bands.count() * pitch_for(plan, bands.count(), point_bytes) * point_bytes;
    const std::int64_t of_blocks =
        bands.lines[1] * request.blocks() * std::int64_t{sizeof(BlockLines<float>)};
    if (bands.lines[1] > 1 && of_blocks > TileLimits::block_lines_bytes) continue;
    // Rows of half the length cost less than having one block on a multiprocessor.
    const bool may_be_alone = count * point_bytes < gpu_line_bytes || plan.is_packed;
    if (count == 1 || bytes <= limits.most_bytes / (may_be_alone ? 1 : 2)) return bands;
  }
}

/// Neighbouring threads take what is next in memory.
std::int64_t side_by_side(const Bands& bands, const PerAxis& strides, int axis) {
  const auto is_across = [&](int b) {
    return bands.lines[b] > 1 && strides[bands.axes[b]] < strides[axis];
  };
  return is_across(1) ? bands.count() : is_across(0) ? bands.lines[0] : 1;
}

/// Two real cells make a Point only in one block, where they are neighbours and start evenly.
bool holds_points(const Side& side, std::int64_t offset, const PerAxis& strides,
                  const PassRequest& request) {
  if (side.moves_reals() || side.is_complex) return !side.moves_reals();
  for (int a = 0; a < most_axes; ++a) {
    if (a != request.axis && request.extents[a] > 1 && strides[a] % 2 != 0) return false;
  }
  return strides[request.axis] == 1 && offset % 2 == 0;
}

SourceRuns runs_of(const PassRequest& request, const Bands& bands, int real_bytes) {
  const PerAxis& strides = request.source_strides;
  const std::int64_t parts = request.lines->in.is_complex ? 2 : 1;
  if (request.reads_strips()) {
    return {.count = 1,
            .cache_lines = Divisor::of(request.strips.stride * real_bytes / gpu_line_bytes),
            .are_discarded = true};
  }
  const bool is_along = strides[request.axis] == parts;
  const int inner = is_along ? request.axis : bands.axes[0];
  if (strides[inner] != parts || bands.lines[1] > 1 || request.lines->is_packed) return {};
  const std::int64_t bytes =
      (is_along ? request.source_length : bands.lines[0]) * parts * real_bytes;
  const auto is_whole = [&](std::int64_t reals) {
    return reals * real_bytes % gpu_line_bytes == 0;
  };
  bool has_own_lines = is_whole(request.source_offset) && (is_along || bytes % gpu_line_bytes == 0);
  for (int a = 0; a < most_axes; ++a) {
    has_own_lines = has_own_lines && (a == inner || is_whole(strides[a]));
  }
  return {
      .count = static_cast<std::uint32_t>(is_along ? bands.lines[0] : request.source_length),
      .stride = static_cast<std::uint32_t>(strides[is_along ? bands.axes[0] : request.axis]),
      .cache_lines = Divisor::of(divide_up(bytes, gpu_line_bytes)),
      .are_discarded = request.reads_ring && has_own_lines && !request.lines->stays_in_registers};
}

}  // namespace

std::int64_t lines_for_strips(const LinePlan& plan, const TileLimits& limits) {
  const std::int64_t point_bytes = 2 * limits.real_bytes;
  std::int64_t lines = std::bit_floor<std::uint64_t>(
      std::max(std::min(limits.wanted_bytes, 48 * kib) / (plan.points * point_bytes),
               gpu_sector_bytes / point_bytes));
  const auto bytes = [&] { return lines * pitch_for(plan, lines, point_bytes) * point_bytes; };
  while (lines > 1 && bytes() > limits.most_bytes / (lines > 2 ? 2 : 1)) lines /= 2;
  return lines;
}

Pass plan_pass(const PassRequest& request, const TileLimits& limits, Tables& tables) {
  const LinePlan& plan = *request.lines;
  const Owned& first = request.owned[0];
  const std::int64_t point_bytes = 2 * limits.real_bytes;
  const Bands bands = choose_bands(request, limits);
  const auto stride_along = [&](int axis) {
    return narrowed(request.source_strides[axis], "real numbers between neighbouring cells");
  };
  Pass pass{.points = static_cast<std::uint32_t>(plan.points),
            .pitch = static_cast<std::uint32_t>(pitch_for(plan, bands.count(), point_bytes)),
            .in = plan.in,
            .out = plan.out,
            .stage_count = static_cast<int>(plan.stages.size()),
            .stays_in_registers = plan.stays_in_registers,
            .kept = plan.kept,
            .product = request.product,
            .axis = request.axis,
            .bands = bands.axes,
            .first_band = Divisor::of(bands.lines[0]),
            .second_band = static_cast<std::uint32_t>(bands.lines[1]),
            .reads_ring = request.reads_ring,
            .source_offset = request.source_offset,
            .cell_stride = stride_along(request.axis),
            .band_strides = {stride_along(bands.axes[0]), stride_along(bands.axes[1])},
            .runs = runs_of(request, bands, limits.real_bytes),
            .tables = {plan.of_stages, plan.of_sides}};

  pass.in.multiplies = request.multiplies_source;

  const bool may_share = plan.is_packed && plan.stages.empty();
  const std::int64_t segments =
      may_share ? divide_up(bands.count() * plan.points * point_bytes, 128 * kib) : 1;
  std::int64_t tiles = segments;
  for (int a = 0; a < most_axes; ++a) {
    const std::int64_t step = a == request.axis    ? request.batch[a]
                              : a == bands.axes[0] ? bands.lines[0]
                              : a == bands.axes[1] ? bands.lines[1]
                                                   : 1;
    const std::int64_t count = divide_up(std::min(request.batch[a], request.extents[a]), step);
    pass.axes[a] = {Divisor::of(count), static_cast<std::uint32_t>(step),
                    narrowed(request.extents[a], "cells along an axis"), request.source_strides[a]};
    tiles *= count;
  }
  if (request.reads_strips()) pass.axes[0].stride = request.strips.stride / request.strips.cells;
  pass.segments = Divisor::of(segments);
  pass.tiles = Divisor::of(narrowed(tiles, "tiles"));
  add_blocks(pass, request, tables);

  std::int64_t loaded = side_by_side(bands, request.source_strides, request.axis);
  std::int64_t stored = side_by_side(bands, first.strides, request.axis);
  if (plan.is_packed) {  // Packed lines are contiguous, so a warp needs a sector along them too.
    loaded = std::min<std::int64_t>(loaded, 32 / (gpu_sector_bytes / point_bytes));
    stored = std::min<std::int64_t>(stored, 32 / (gpu_sector_bytes / point_bytes));
  }
  // A warp should store whole sectors, and half a warp whole cache lines of a strip.
  if (request.writes_strips()) {
    stored =
        std::clamp<std::int64_t>(gpu_line_bytes / (request.strips.cells * point_bytes), 1, stored);
  }
  if (stored == 1) {
    const std::int64_t in_sector =
        gpu_sector_bytes / (pass.out.moves_reals() ? limits.real_bytes : point_bytes);
    Divisor& items = pass.out.spread.per_line;
    items = Divisor::of(
        std::max<std::int64_t>(items.value, std::min<std::int64_t>(pass.out.count, in_sector)));
  }
  const auto spread = [&](Spread& items, std::int64_t beside) {
    const std::int64_t all = round_up(bands.count(), beside) * items.per_line.value;
    items.side_by_side = Divisor::of(beside);
    items.items = narrowed(segments > 1 ? round_up(divide_up(all, segments), 64) : all, "items");
  };
  spread(pass.in.spread, loaded);
  spread(pass.out.spread, stored);
  if (pass.padding_cells.exists()) spread(pass.padding, 1);

  pass.in.is_aligned = holds_points(pass.in, 0, request.source_strides, request);
  pass.out.is_aligned = holds_points(pass.out, first.offset, first.strides, request) &&
                        (pass.out.is_complex || request.owned.size() == 1);
  const auto joins = [&](const Side& side) {
    return pass.stage_count > 1 && side.method == Side::points && side.is_aligned &&
           !side.multiplies;
  };
  pass.in.joins_stage = joins(pass.in);
  // A butterfly's results are evenly apart only if they all have the same place in their strips.
  pass.out.joins_stage =
      joins(pass.out) && (plan.stages.back().spread.per_line.value & pass.strip_mask) == 0;
  // In the tile alone, threads on different lines meet different banks.
  for (int s = 0; s < pass.stage_count; ++s) {
    Stage& stage = pass.stages[s] = plan.stages[s];
    spread(stage.spread, stage.kind == Stage::product
                             ? side_by_side(bands, request.product.value_strides, request.axis)
                             : bands.count());
  }
  if (pass.in.joins_stage) spread(pass.loading = plan.stages.front().spread, loaded);
  if (pass.out.joins_stage || pass.stays_in_registers)
    spread((pass.storing = plan.stages.back()).spread, stored);
  return pass;
}

}  // namespace gridloom::kernels::gpu_fft
