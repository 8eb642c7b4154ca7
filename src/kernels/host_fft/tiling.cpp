#include "kernels/host_fft/tiling.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "geometry/boxes.hpp"
#include "kernels/fft/passes.hpp"
#include "kernels/fft/stores.hpp"
#include "kernels/host/cache_line.hpp"
#include "kernels/host_fft/dft.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::host_fft {
namespace {

/// Smaller pieces of work would be slowed by their bookkeeping.
constexpr std::int64_t least_piece_bytes = 32 * kib;
/// Where memory runs across the lines, enough are taken together to move runs this long.
constexpr std::int64_t run_bytes = 512;
/// The lines under way and those that are prefetched should fit in a second-level cache.
constexpr std::int64_t most_band_bytes = 256 * kib;
/// The network and other plans wait during a wave.
constexpr std::int64_t most_wave_bytes = mib;

/// The first axis of `order` along which there are several cells.
int fastest(const Order& order, const Extents& extents) {
  const auto found = std::ranges::find_if(order, [&](int axis) { return extents[axis] > 1; });
  return found == order.end() ? order[0] : *found;
}

/// The axes that pass `test`, and then the others.
template <class Test>
Order partitioned(Order order, const Test& test) {
  std::stable_partition(order.begin(), order.end(), test);
  return order;
}

Order with_first(int axis, const Order& order) {
  return partitioned(order, [&](int a) { return a == axis; });
}

Order with_last(int axis, const Order& order) {
  return partitioned(order, [&](int a) { return a != axis; });
}

class Tiler {
 public:
  Tiler(const schedule::FftProblem& problem, const schedule::Step& step, const Box& cells,
        const Room& room)
      : problem_(problem),
        step_(step),
        room_(room),
        all_(cells.extents()),
        from_order_(step.from.options().order),
        to_order_(stored_order(problem, step)),
        spare_bytes_(problem.spare_bytes()) {}

  Tiling choose() {
    list_sweeps();
    Sweep& last = tiling_.sweeps.back();
    tiling_.tile = all_;
    tiling_.tile_order = from_order_;
    if (tiling_.sweeps.size() == 2) {
      const Order between = cut_planes();
      cut_strips(tiling_.sweeps[0], from_order_, between);
      cut_strips(last, between, to_order_);
    } else {
      cut_strips(last, from_order_, to_order_);
    }
    lay_out_strips(last);
    if (tiling_.sweeps.size() == 1) {
      tiling_.tile = last.band;
      tiling_.tile[last.axis] = all_[last.axis];
      tiling_.tile_order = last.order;
    }
    const std::int64_t wave_bytes = within_share(most_wave_bytes);
    tiling_.tiles_per_wave = std::max<std::int64_t>(wave_bytes / bytes_of(tiling_.tile), 1);
    return tiling_;
  }

 private:
  [[nodiscard]] std::int64_t cell_bytes(const LineSide& side) const {
    return side.parts * problem_.types.real_bytes;
  }
  [[nodiscard]] std::int64_t bytes_of(const Extents& extents) const {
    return geometry::whole(extents).volume() * step_.element_bytes;
  }

  /// A vector of long lines is faster than splitting each, while a cache and the plan can hold it.
  [[nodiscard]] bool splits(std::int64_t length) const {
    const std::int64_t bytes = length * room_.lanes * step_.element_bytes;
    return length > longest_unsplit &&
           (problem_.reproducible || bytes > std::min(spare_bytes_ / room_.threads, 8 * mib));
  }

  /// The passes on both sides of a product are one sweep.
  void list_sweeps() {
    for (auto [axis, kind, from_length, to_length, multiplies] : passes_of(problem_, step_)) {
      kind.is_split = splits(kind.length);
      if (!multiplies || tiling_.sweeps.empty()) {
        tiling_.sweeps.push_back(
            {.axis = axis, .kind = kind, .from = {from_length, kind.reads_complex ? 2 : 1}});
      }
      if (multiplies) tiling_.sweeps.back().kind_back = kind;
      tiling_.sweeps.back().to = {to_length, kind.yields_complex ? 2 : 1};
    }
    tiling_.sweeps.front().other_length = tiling_.sweeps.back().from.length;
    tiling_.sweeps.back().other_length = tiling_.sweeps.front().to.length;
  }

  /// A tile is one plane, or several if they are small or if memory runs across them. Returns its
  /// order in the plane buffer.
  Order cut_planes() {
    const Sweep& first = tiling_.sweeps[0];
    const Sweep& second = tiling_.sweeps[1];
    const std::int64_t cell = cell_bytes(first.to);
    Extents all = all_;
    all[second.axis] = second.from.length;
    Extents plane = Extents::filled(all.size(), 1);
    for (const Sweep& sweep : tiling_.sweeps) plane[sweep.axis] = all[sweep.axis];
    const auto bytes = [&] { return geometry::whole(plane).volume() * cell; };
    for (const int axis : {fastest(from_order_, all), fastest(to_order_, all)}) {
      if (plane[axis] > 1) continue;
      const std::int64_t fits = std::max<std::int64_t>(spare_bytes_ / (room_.threads * bytes()), 1);
      plane[axis] = std::min({2 * line_bytes / cell, all[axis], fits});
    }
    plane = grown(plane, all, from_order_, within_share(least_piece_bytes) / cell);
    tiling_.shares_tiles = room_.threads > 1 && bytes() > 4 * least_piece_bytes &&
                           room_.threads * bytes() > spare_bytes_;
    tiling_.tile = plane;
    tiling_.tile[second.axis] = second.to.length;

    // A few components of each cell would not fill the lanes, so they come apart.
    const int inner = fastest(from_order_, plane);
    const bool parts_cells =
        inner != first.axis && inner != second.axis && plane[inner] % room_.lanes != 0;
    const Order order = parts_cells ? with_last(inner, from_order_) : from_order_;
    // With an odd number of lines in a row, a column falls into all the cache's sets.
    std::int64_t& row = plane[fastest(order, plane)];
    if (row * cell >= 4 * line_bytes) {
      row = (divide_up(row * cell, line_bytes) | 1) * line_bytes / cell;
    }
    tiling_.plane_strides = geometry::dense_view(plane, order).strides;
    tiling_.plane_bytes = bytes();
    return order;
  }

  /// `bytes`, unless a slice or a thread's share of the step is less.
  [[nodiscard]] std::int64_t within_share(std::int64_t bytes) const {
    return std::min({bytes, room_.slice_bytes, bytes_of(all_) / room_.threads});
  }

  /// Whether the rows of the step's target start within cache lines. Each run then has two ends
  /// that cannot be streamed.
  [[nodiscard]] bool has_unaligned_rows() const {
    const Extents strides = step_.to.view(step_.to.box()).strides;
    return strides.size() > 1 && strides[to_order_[1]] * step_.element_bytes % line_bytes != 0;
  }

  /// The sweep reads memory in `from_order`, and writes it in `to_order`.
  void cut_strips(Sweep& sweep, const Order& from_order, const Order& to_order) const {
    const Extents lines = tiling_.lines_of(sweep, geometry::whole(tiling_.tile)).extents();
    Extents block = lines;
    block[sweep.axis] = std::max(sweep.from.length, sweep.to.length);
    const int read_along = fastest(from_order, block);
    const int written_along = fastest(to_order, block);
    sweep.keeps_to_rows = read_along != sweep.axis || written_along != sweep.axis;
    const Order order = with_first(read_along, written_along == sweep.axis ? from_order : to_order);
    sweep.order = with_last(sweep.axis, partitioned(order, [&](int a) { return lines[a] > 1; }));
    sweep.lanes = sweep.kind.is_split ? 1 : room_.lanes;

    const std::int64_t cell = std::min(cell_bytes(sweep.from), cell_bytes(sweep.to));
    const std::int64_t bytes = sweep.to.length * cell_bytes(sweep.to);
    // Multiplies `part` along `axis` until it is `most_run` long, or has `most_bytes`.
    const auto widen = [&](Extents& part, int axis, std::int64_t most_run,
                           std::int64_t most_bytes) {
      const std::int64_t others = geometry::whole(part).volume() / part[axis];
      const std::int64_t fits =
          std::max<std::int64_t>(most_bytes / (others * bytes * part[axis]), 1);
      const std::int64_t wanted = divide_up(most_run / cell, part[axis]);
      part[axis] *= std::min<std::int64_t>(wanted, std::bit_floor<std::uint64_t>(fits));
      part[axis] = std::min(part[axis], lines[axis]);
    };
    // A strip fills the lanes, and where there is room it does so a whole number of times.
    const std::int64_t spare = spare_bytes_ / room_.threads;
    sweep.strip = Extents::filled(lines.size(), 1);
    std::int64_t count = 1;
    for (const int axis : sweep.order) {
      std::int64_t lacking = sweep.lanes / std::gcd<std::int64_t>(count, sweep.lanes);
      if (count * lacking * bytes > spare) lacking = divide_up(sweep.lanes, count);
      count *= sweep.strip[axis] = std::min(lacking, lines[axis]);
      if (count >= sweep.lanes) break;
    }
    if (&sweep == &tiling_.sweeps.back()) {
      widen(sweep.strip, written_along, 2 * line_bytes, spare);
      const std::int64_t wider = has_unaligned_rows() ? 4 : 1;
      widen(sweep.strip, written_along, wider * wider * run_bytes,
            std::min(spare, wider * most_band_bytes));
    }
    sweep.strip = grown(sweep.strip, lines, sweep.order, within_share(least_piece_bytes) / bytes);
    sweep.band = sweep.strip;
    widen(sweep.band, read_along, 2 * line_bytes, bytes_of(all_) / room_.threads);
    widen(sweep.band, read_along, run_bytes, most_band_bytes);
  }

  /// A strip's buffer runs along its lines if their targets do, and otherwise across them.
  void lay_out_strips(const Sweep& last) {
    Extents largest = last.strip;
    const int row_axis = last.order[0];
    const std::int64_t row = tiling_.lines_of(last, geometry::whole(tiling_.tile)).extent(row_axis);
    // A sliver joins the strip before it. The last tile may have another than the rest.
    const auto sliver = [&](std::int64_t lines) {
      const std::int64_t left = lines % last.strip[row_axis];
      return lines > left && left < last.lanes ? left : 0;
    };
    const bool is_cut = !schedule::contains(step_.arithmetic.axes, row_axis);
    largest[row_axis] += std::max(sliver(row), is_cut ? sliver(all_[row_axis] % row) : 0);
    largest[last.axis] = last.to.length;
    const bool runs_along = fastest(to_order_, largest) == last.axis;
    const Order order = runs_along ? with_first(last.axis, last.order) : last.order;
    // Rows that are written side by side must not share their sets of the cache.
    if (largest[order[0]] * step_.element_bytes % kib == 0) {
      largest[order[0]] += line_bytes / step_.element_bytes;
    }
    tiling_.strip_strides = geometry::dense_view(largest, order).strides;
    tiling_.strip_bytes = bytes_of(largest);
  }

  const schedule::FftProblem& problem_;
  const schedule::Step& step_;
  Room room_;
  Extents all_;
  Order from_order_;
  Order to_order_;
  std::int64_t spare_bytes_;  ///< For the planes of all threads, and again for their strips.
  Tiling tiling_;
};

}  // namespace

Parts::Parts(const Box& box, const Extents& step, const Order& order, std::int64_t least)
    : box_(box), step_(step), order_(order), counts_(step) {
  for (const int axis : order) {
    const std::int64_t sliver = axis == order[0] ? std::min(least, step[axis]) - 1 : 0;
    counts_[axis] = divide_up(std::max<std::int64_t>(box.extent(axis) - sliver, 1), step[axis]);
    count_ *= counts_[axis];
  }
}

Box Parts::operator[](std::int64_t index) const {
  Box part = box_;
  for (const int axis : order_) {
    const std::int64_t i = index % counts_[axis];
    index /= counts_[axis];
    part.lo[axis] += i * step_[axis];
    if (i + 1 < counts_[axis]) part.hi[axis] = part.lo[axis] + step_[axis];
  }
  return part;
}

Box Tiling::lines_of(const Sweep& sweep, Box cells) const {
  for (const Sweep& each : sweeps) {
    cells.hi[each.axis] = cells.lo[each.axis] + (&each == &sweep ? 1 : sweep.other_length);
  }
  return cells;
}

Tiling choose_tiling(const schedule::FftProblem& problem, const schedule::Step& step,
                     const Box& cells, const Room& room) {
  return Tiler(problem, step, cells, room).choose();
}

}  // namespace gridloom::kernels::host_fft
