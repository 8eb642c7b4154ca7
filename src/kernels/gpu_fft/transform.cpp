#include "kernels/gpu_fft/transform.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/gpu_fft/grid.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::gpu_fft {
namespace {

template <class Real>
bool load(const schedule::FftProblem& problem, std::int64_t shared_bytes) {
  if (problem.convolution || problem.modes != problem.extents()) {
    Kernels<Real>::load(Kernel::transform, shared_bytes);
  }
  return Kernels<Real>::load(Kernel::plain, shared_bytes);
}

bool is_plain(const Pass& pass) {
  return !pass.in.is_truncated && !pass.out.is_truncated && pass.product.end_axis == 0;
}

}  // namespace

Transforms::Transforms(schedule::FftProblem problem, std::int64_t slice_bytes, int most_fields,
                       const device::Sharing& sharing)
    : problem_(std::move(problem)),
      slice_bytes_(slice_bytes),
      most_fields_(most_fields),
      sharing_(sharing),
      starts_early_(is_single_ ? load<float>(problem_, shared_bytes_)
                               : load<double>(problem_, shared_bytes_)) {}

const LinePlan& Transforms::lines_for(const LineRequest& request) {
  if (!lines_.contains(request)) {
    lines_[request] = plan_lines(request, problem_.types.real_bytes, tables_);
  }
  return lines_[request];
}

void Transforms::reserve_terms(const schedule::Step& step) {
  const Box modes = multiplied_modes(problem_, step);
  const std::int64_t point_bytes = 2 * problem_.types.real_bytes;
  scratch_bytes_[factors] = scratch_bytes_[divisors] =
      first_term(modes, modes.axes()) * point_bytes;
  if (const auto axis = problem_.convolution->tridiagonal_axis) {
    scratch_bytes_[rows] =
        modes.extent(*axis) * (is_single_ ? sizeof(MatrixRow<float>) : sizeof(MatrixRow<double>));
  }
}

std::size_t Transforms::add(const schedule::Step& step, const schedule::Slice& slice) {
  Prepared& prepared = slices_.emplace_back();
  if (slice.cells.empty()) return slices_.size() - 1;
  StepShape shape(problem_, step, slice);
  const std::int64_t targets = Target::first_peer + std::ssize(slice.direct);
  // Shared memory also holds the targets' addresses, and a tile's BlockLines.
  const std::int64_t room =
      shared_bytes_ - round_up(8 * targets + std::max(16 * shape.blocks(shape.passes() - 1),
                                                      TileLimits::block_lines_bytes),
                               kib);
  if (step.arithmetic.has_product()) reserve_terms(step);
  if (step.arithmetic.kind == schedule::Arithmetic::convolves &&
      can_convolve(lines_for(shape.lines(0, room)))) {
    shape.convolve_in_tiles();
  }
  std::vector<const LinePlan*> lines(shape.passes());
  for (int p = 0; p < shape.passes(); ++p) lines[p] = &lines_for(shape.lines(p, room));

  TileLimits limits =
      limits_for(shape, std::max(lines.front()->points, lines.back()->points), room);
  prepared.batching = cut_into_batches(shape, lines, limits);
  prepared.bytes = shape.bytes() * shape.passes();
  add_passes(prepared, shape, lines, limits, step.arithmetic.factor);

  for (Part& part : prepared.parts) {
    Launch& launch = part.launch;
    part.grid = plan_grid(launch, {gpu_, sharing_, limits.real_bytes, targets,
                                   part.kernel == Kernel::pack, prepared.batches});
    if (launch.pass_count == 2) {
      part.lag = plan_ring(launch, part.grid.blocks, prepared.batches * most_fields_, sharing_);
    }
    raise_to(scratch_bytes_[ring], launch.slots.value * launch.slot_numbers * limits.real_bytes);
    raise_to(scratch_bytes_[block_lines],
             std::int64_t{launch.block_lines_each} * part.grid.blocks * sizeof(BlockLines<float>));
  }
  return slices_.size() - 1;
}

Transforms::Batching Transforms::cut_into_batches(StepShape& shape,
                                                  const std::vector<const LinePlan*>& lines,
                                                  TileLimits& limits) const {
  const LinePlan& first = *lines.front();
  const LinePlan& second = *lines.back();
  const bool is_packed = first.is_packed || second.is_packed;
  if (lines.size() == 1 && !is_packed) return Batching::together;
  const auto slot_bytes_for = [&](std::int64_t bytes) {
    shape.cut_batches(bytes);
    return shape.slot_numbers() * limits.real_bytes;
  };

  // Small planes are one tile of each pass. Blocks that share them would mostly wait for each
  // other.
  if (!is_packed && shape.has_rows_in_planes()) {
    const std::int64_t bytes = slot_bytes_for(std::min(limits.wanted_bytes, 32 * kib));
    if (5 * bytes <= 2 * shared_bytes_) {
      limits.wanted_bytes = 2 * bytes;  // The lines of a tile are rounded down to a power of 2.
      return Batching::block_by_block;
    }
  }

  const bool has_strips = shape.suits_strips() && !second.is_packed;
  if (has_strips) shape.cut_strips(lines_for_strips(second, limits));
  // Two passes in one launch have the same blocks, so one whose tile is alone on a multiprocessor
  // would slow the other. A ring far beyond the cache saves only the tails of the launches, which
  // is less than unlike tiles lose.
  const std::int64_t row_bytes = has_strips ? gpu_sector_bytes : gpu_line_bytes / 2;
  if (!is_packed && 2 * row_bytes * std::max(first.points, second.points) <= shared_bytes_ &&
      slot_bytes_for(std::min(slice_bytes_, 8 * kib * gpu_.multiprocessors)) <=
          (first.points == second.points ? 33 : 12) * mib) {
    return Batching::together;
  }
  // The vendor's lengths take a second buffer.
  shape.cut_batches(std::min(16 * slice_bytes_, 128 * mib) / (is_packed ? 2 : 1));
  return Batching::one_by_one;
}

// Small transforms are bound by latency, so they spread over more blocks. But ranks that meet on a
// multiprocessor slow each other, which the smallest avoid by having few. Other tiles are as large
// as lines across need.
TileLimits Transforms::limits_for(const StepShape& shape, std::int64_t longest,
                                  std::int64_t room) const {
  const bool keeps_apart = sharing_.share() < 1 && shape.bytes() <= 640 * kib;
  const int mine = std::max(static_cast<int>(sharing_.share() * gpu_.multiprocessors), 2);
  const std::int64_t even_bytes = shape.bytes() / (keeps_apart ? mine / 2 : 2 * mine);
  const bool is_small = even_bytes < 32 * kib;
  return {problem_.types.real_bytes,
          is_small ? std::max(even_bytes, 4 * kib)
                   : std::clamp(gpu_line_bytes * longest, 32 * kib, 64 * kib),
          is_small, room};
}

void Transforms::add_passes(Prepared& prepared, const StepShape& shape,
                            const std::vector<const LinePlan*>& lines, const TileLimits& limits,
                            double factor) {
  Launch common{.axes = shape.axes(),
                .has_own_slots = prepared.batching == Batching::block_by_block,
                .slot_numbers = shape.slot_numbers()};
  prepared.batches = 1;
  for (int a = 0; a < most_axes; ++a) {
    common.batch_extents[a] = shape.batch_extents()[a];
    common.batches_along[a] = Divisor::of(shape.batches_along()[a]);
    prepared.batches *= shape.batches_along()[a];
  }
  const TileLimits if_packed{limits.real_bytes, 2 * limits.wanted_bytes, limits.is_small, gib};
  for (int p = 0; p < shape.passes(); ++p) {
    if (p == 0 || prepared.batching == Batching::one_by_one) {
      prepared.parts.push_back({common, {}});
    } else {
      prepared.parts.back().launch.pass_count = 2;
    }
    Part& part = prepared.parts.back();
    Pass& pass = part.launch.passes[part.launch.pass_count - 1];
    pass =
        plan_pass(shape.request(p, *lines[p]), lines[p]->is_packed ? if_packed : limits, tables_);
    if (p == 0 && pass.in.multiplies) pass.tables[Table::of_rows].bytes = scratch_bytes_[rows];
    pass.writes_ring = p + 1 < shape.passes();
    pass.factor = lines[p]->factor * (pass.writes_ring ? 1 : factor);
    prepared.tiles += pass.tiles.value * prepared.batches;
    if (!is_plain(pass)) part.kernel = Kernel::transform;
    if (lines[p]->is_packed) add_packing(part, lines[p]->has_dft);
  }
  narrowed(prepared.tiles * most_fields_, "tiles");
}

void Transforms::add_packing(Part& part, bool has_dft) {
  const Pass& pass = part.launch.passes[0];
  const std::int64_t n = pass.points;
  const std::int64_t count = pass.tiles.value / pass.segments.value * pass.lines();
  part.kernel = Kernel::pack;
  raise_to(scratch_bytes_[packed], count * pass.pitch * 2 * problem_.types.real_bytes);
  if (!has_dft) return;
  const device::FftBatch batch{
      device::FftBatch::forward, problem_.types.real_bytes, 1, {n, 1, 1}, count,
      {1, n, pass.pitch},        {1, n, pass.pitch}};
  auto known = std::ranges::find(vendors_, batch, [](const auto& each) { return each.first; });
  if (known == vendors_.end()) known = vendors_.emplace(known, batch, device::plan_fft(batch));
  part.vendor = known->second.get();
  raise_to(scratch_bytes_[vendor_work], part.vendor->work_bytes());
}

std::int64_t Transforms::allocate() {
  std::array<std::int64_t, scratch_count + 1> starts{};
  for (int s = 0; s < scratch_count; ++s)
    starts[s + 1] = starts[s] + round_up(scratch_bytes_[s], 256);
  scratch_ = device::allocate(starts.back());
  const device::OwnedStream stream = device::make_stream();
  device::fill_zero(scratch_.get(), starts.back(), device::stream_of(stream));
  device::synchronize(device::stream_of(stream));

  for (int s = 0; s < scratch_count; ++s) scratch_starts_[s] = scratch_.get() + starts[s];
  for (const auto& [batch, vendor] : vendors_) vendor->use_work(scratch_starts_[vendor_work]);
  for (Prepared& slice : slices_) {
    for (Part& part : slice.parts) {
      part.launch.counters = reinterpret_cast<Counters*>(scratch_starts_[counters]);
      part.launch.ring = scratch_starts_[ring];
      part.launch.passes[0].tables[Table::of_rows].start = scratch_starts_[rows];
      part.launch.packed = scratch_starts_[packed];
      part.launch.block_lines = scratch_starts_[block_lines];
    }
  }
  return starts.back() + tables_.bytes();
}

// They leave room for the work that they wait for.
int Transforms::waiting_blocks(const Part& part) const {
  return std::max(static_cast<int>(0.8 * sharing_.share() * part.grid.blocks), 1);
}

// Beyond that, a launch for the signals costs less than having few blocks, and the first block
// would take too long if it had to do all tiles.
bool Transforms::can_signal(std::size_t slice, int fields) const {
  const Prepared& prepared = slices_[slice];
  if (prepared.parts.empty() || prepared.batching == Batching::one_by_one) return false;
  const double part = sharing_.share() / fields;
  return prepared.bytes <= part * 72 * mib && prepared.tiles <= part * 2560;
}

void Transforms::use(const Multiplier& multiplier, Stream stream) {
  const auto upload = [&](const std::byte* terms, Scratch place) -> const std::byte* {
    if (terms == nullptr) return nullptr;
    const std::span given(terms, scratch_bytes_[place]);
    if (!was_captured_ && std::ranges::equal(given, uploaded_[place]))
      return scratch_starts_[place];
    uploaded_[place].clear();
    Upload part;
    for (std::int64_t done = 0; done < scratch_bytes_[place]; done += sizeof part.words) {
      const auto bytes = std::min<std::int64_t>(scratch_bytes_[place] - done, sizeof part.words);
      part.to = reinterpret_cast<std::uint64_t*>(scratch_starts_[place] + done);
      part.count = static_cast<int>(bytes / sizeof(std::uint64_t));
      std::memcpy(part.words.data(), terms + done, bytes);
      (is_single_ ? Kernels<float>::upload : Kernels<double>::upload)(part, stream);
    }
    uploaded_[place].assign(given.begin(), given.end());
    return scratch_starts_[place];
  };
  was_captured_ = was_captured_ || device::capture_id(stream) != 0;
  multiplier_ = multiplier;
  multiplier_.factors = upload(multiplier.factors, factors);
  multiplier_.divisors = upload(multiplier.divisors, divisors);
  multiplier_.rows = upload(multiplier.rows, rows);
}

void Transforms::run(std::size_t slice, const Call& call, Stream stream) {
  Prepared& prepared = slices_[slice];
  for (Part& part : prepared.parts) {
    part.launch.call = call;
    part.launch.passes[part.launch.pass_count - 1].product.multiplier = multiplier_;
  }
  const std::uint32_t all = prepared.batches * call.field_count;
  const std::uint32_t at_once = prepared.batching == Batching::one_by_one ? 1 : all;
  const std::int64_t bytes = prepared.bytes * call.field_count;
  for (std::uint32_t first = 0; first < all; first += at_once) {
    for (Part& part : prepared.parts) {
      // Where a step needs breaks, the end of a batch is one.
      part.grid.starts_early = starts_early_ && (first == 0 || breaks_in(bytes, sharing_) == 0);
      run_batches(part, first, at_once, bytes / all * at_once / std::ssize(prepared.parts), stream);
    }
  }
}

// One pass breaks off between any two tiles. A ring must run empty, so it takes several batches.
void Transforms::run_batches(Part& part, std::uint32_t first, std::uint32_t count,
                             std::int64_t bytes, Stream stream) const {
  Launch& work = part.launch;
  const bool has_ring = work.pass_count == 2;
  const std::uint32_t all = has_ring ? count : count * work.passes[0].tiles.value;
  const int breaks =
      part.kernel == Kernel::pack ? 0 : std::min<int>(breaks_in(bytes, sharing_), all / 3);
  for (std::uint32_t done = 0; done < all;) {
    const std::uint32_t end = next_break(done, all, breaks, sharing_);
    work.first_batch = has_ring ? first + done : first;
    work.batches = has_ring ? end - done : count;
    work.first_tile = has_ring ? 0 : done;
    work.tiles = (end - done) * (has_ring ? work.tiles_of_both.value : 1);
    work.lag = has_ring ? std::min(part.lag, work.batches) : work.batches;
    launch(part, stream);
    part.grid.starts_early = false;
    work.call.signals = {};
    done = end;
  }
}

void Transforms::launch(const Part& part, Stream stream) const {
  const Launch& work = part.launch;
  device::Grid grid = part.grid;
  grid.blocks =
      static_cast<int>(std::min<std::uint32_t>(grid.blocks, work.tiles / work.tiles_drawn()));
  if (!work.call.signals.is_empty()) grid.blocks = std::min(grid.blocks, waiting_blocks(part));

  const auto enqueue = is_single_ ? Kernels<float>::launch : Kernels<double>::launch;
  enqueue(part.kernel, work, grid, stream);
  if (part.kernel != Kernel::pack) return;
  if (part.vendor != nullptr) part.vendor->run(work.packed, work.packed, stream);
  enqueue(Kernel::unpack, work, grid, stream);
}

}  // namespace gridloom::kernels::gpu_fft
