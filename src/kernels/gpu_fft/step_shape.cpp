#include "kernels/gpu_fft/step_shape.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"
#include "kernels/fft/butterfly.hpp"
#include "schedule/rows.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::gpu_fft {

using schedule::contains;

StepShape::StepShape(const schedule::FftProblem& problem, const schedule::Step& step,
                     const schedule::Slice& slice)
    : problem_(problem),
      step_(step),
      cells_(slice.cells),
      stores_(stores_of(step, slice)),
      largest_(cells_.extents()) {
  Cells cells{cells_.extents(), step.arithmetic.reads_complex};
  for (const int axis : step.arithmetic.axes) cells.extents[axis] = step.from.box().extent(axis);
  for (const AxisPass& pass : passes_of(problem, step)) {
    const Cells from = cells;
    cells.extents[pass.axis] = pass.to_length;
    cells.is_complex = pass.kind.yields_complex;
    const bool solves = pass.multiplies && problem.convolution->tridiagonal_axis;
    passes_.push_back({pass, from, cells, solves ? LineRequest::solves : LineRequest::none});
    has_parts_ = has_parts_ || takes_parts(passes_.back());
    largest_[pass.axis] = std::max(pass.from_length, pass.to_length);
  }
  batch_ = largest_;
}

bool StepShape::takes_parts(const OnePass& pass) {
  return pass.from.is_complex && pass.kind.basis != Basis::fourier;
}

int StepShape::axes() const { return std::max(cells_.axes() + (has_parts_ ? 1 : 0), 3); }

LineRequest StepShape::lines(int pass, std::int64_t room) const {
  LineKind kind = passes_[pass].kind;
  if (takes_parts(passes_[pass])) kind.reads_complex = kind.yields_complex = false;
  const int rows = step_.from.options().order[0];
  const bool is_one_butterfly = kind.length > 1 && kind.length <= largest_butterfly &&
                                kind.reads_complex && kind.yields_complex && kind.dropped == 0 &&
                                !step_.arithmetic.has_product();
  return {kind, passes_[pass].middle, room,
          is_one_butterfly && rows != passes_[pass].axis && rows == row_axis_after(pass)};
}

int StepShape::row_axis_after(int pass) const {
  return (pass + 1 < passes() ? step_.from.options().order : stored_order(problem_, step_))[0];
}

bool StepShape::has_rows_in_planes() const {
  return contains(step_.arithmetic.axes, row_axis_after(0)) &&
         contains(step_.arithmetic.axes, row_axis_after(1));
}

bool StepShape::suits_strips() const {
  return passes() == 2 && !step_.arithmetic.has_product() &&
         schedule::gains_from_strips(problem_, passes_[0].axis, passes_[1].axis) &&
         passes_[0].axis == row_axis_after(0) && passes_[1].axis == row_axis_after(1);
}

void StepShape::convolve_in_tiles() {
  passes_[0].to = passes_[1].to;
  passes_[0].middle = LineRequest::convolves;
  passes_.pop_back();
}

std::int64_t StepShape::blocks(int pass) const {
  return pass + 1 == passes() ? std::ssize(stores_) : 1;
}

std::int64_t StepShape::bytes() const { return cells_.volume() * step_.element_bytes; }

PerAxis StepShape::listed(const Extents& values, std::int64_t for_parts,
                          std::int64_t for_rest) const {
  PerAxis list;
  list.fill(for_rest);
  auto* next = list.begin();
  if (has_parts_) *next++ = for_parts;
  for (const int axis : step_.from.options().order) *next++ = values[axis];
  return list;
}

PerAxis StepShape::strides_of(const geometry::View& view, bool is_complex) const {
  Extents strides = view.strides;
  for (std::int64_t& stride : strides) stride *= is_complex ? 2 : 1;
  return listed(strides, 1, 0);
}

// A batch is thick enough for the rows of the source and of the owners, as far as its size allows.
void StepShape::cut_batches(std::int64_t bytes) {
  const std::int64_t most_cells = bytes / step_.element_bytes;
  const Order& order = step_.from.options().order;
  for (int a = 0; a < batch_.size(); ++a) {
    if (!contains(step_.arithmetic.axes, a)) batch_[a] = 1;
  }
  for (const int axis : {order[0], stored_order(problem_, step_)[0]}) {
    if (batch_[axis] > 1) continue;
    const std::int64_t fit = most_cells / geometry::whole(batch_).volume();
    const std::int64_t row_bytes =
        fit * step_.element_bytes >= 64 ? gpu_line_bytes : gpu_sector_bytes;
    batch_[axis] = std::min(row_bytes / step_.element_bytes, largest_[axis]);
  }
  batch_ = grown(batch_, largest_, order, most_cells);
}

PerAxis StepShape::batch_extents() const { return listed(batch_, 2, 1); }

PerAxis StepShape::batches_along() const {
  Extents counts = largest_;
  for (int a = 0; a < counts.size(); ++a) counts[a] = divide_up(counts[a], batch_[a]);
  return listed(counts, 1, 1);
}

Extents StepShape::slot_extents() const {
  const Cells& between = passes_[0].to;
  Extents extents = batch_;
  for (const int axis : step_.arithmetic.axes) extents[axis] = between.extents[axis];
  std::int64_t& row = extents[step_.from.options().order[0]];
  const std::int64_t cell_bytes = problem_.element_bytes(between.is_complex);
  if (strip_cells_ == 0) {
    row += schedule::gpu_row_padding(row, cell_bytes);
    return extents;
  }
  row = round_up(row, std::max(strip_cells_, gpu_sector_bytes / cell_bytes));
  std::int64_t& rows = extents[passes_[1].axis];
  rows = round_up(rows, gpu_line_bytes / cell_bytes);
  return extents;
}

// With strips, a stride along the rows holds only from strip to strip, for the pass that writes
// them, or within one, for the pass that reads.
geometry::View StepShape::slot_view(int pass) const {
  const Extents extents = slot_extents();
  if (strip_cells_ == 0) return geometry::dense_view(extents, step_.from.options().order);
  geometry::View view =
      geometry::dense_view(extents, problem_.order_for(step_.arithmetic.axes, passes_[0].axis));
  view.strides[passes_[0].axis] = pass == 0 ? extents[passes_[1].axis] : 1;
  view.strides[passes_[1].axis] = strip_cells_;
  return view;
}

Strips StepShape::strips() const {
  if (strip_cells_ == 0) return {};
  return {strip_cells_, 2 * strip_cells_ * slot_extents()[passes_[1].axis]};
}

std::int64_t StepShape::slot_numbers() const {
  if (passes() == 1) return 0;
  return round_up(geometry::whole(slot_extents()).volume() * (passes_[0].to.is_complex ? 2 : 1),
                  32);
}

Product StepShape::product() const {
  const Box modes = multiplied_modes(problem_, step_);
  const geometry::View values = problem_.convolution->spectrum.view(cells_);
  const int first_axis = has_parts_ ? 1 : 0;
  Product product{.first_axis = first_axis,
                  .end_axis = first_axis + cells_.axes(),
                  .value_offset = values.offset,
                  .value_strides = listed(values.strides, 0, 0)};
  for (int a = 0; a < cells_.axes(); ++a) {
    const int axis = step_.from.options().order[a];
    product.first_terms[first_axis + a] =
        narrowed(first_term(modes, axis) + cells_.lo[axis] - modes.lo[axis], "terms");
  }
  return product;
}

std::vector<Owned> StepShape::owned(int pass) const {
  const Cells& to = passes_[pass].to;
  const std::int64_t cell_bytes = problem_.element_bytes(to.is_complex);
  const std::int64_t parts = takes_parts(passes_[pass]) ? 2 : 1;
  const bool has_rows_along = passes_[pass].axis == row_axis_after(pass);
  // `row` is the length of the padded rows that the block ends.
  const auto block = [&](const Box& box, const geometry::View& view, int target, std::int64_t row) {
    return Owned{listed(box.lo, 0, 0),
                 listed(box.hi, parts, 1),
                 view.at(geometry::negated(box.lo)).offset * (to.is_complex ? 2 : 1),
                 strides_of(view, to.is_complex),
                 target,
                 schedule::gpu_row_padding(has_rows_along ? row : 0, cell_bytes) %
                     (gpu_sector_bytes / cell_bytes)};
  };
  if (pass + 1 < passes()) {
    return {block(geometry::whole(to.extents), slot_view(pass), Target::own,
                  to.extents[passes_[pass].axis])};
  }
  std::vector<Owned> blocks;
  for (const Store& store : stores_) {
    blocks.push_back(block(geometry::shifted(store.cells, geometry::negated(cells_.lo)), store.view,
                           store.target, store.ended_row));
  }
  return blocks;
}

PassRequest StepShape::request(int pass, const LinePlan& lines) const {
  const OnePass& one = passes_[pass];
  const Order& order = step_.from.options().order;
  const geometry::View source = pass == 0 ? step_.from.view(cells_) : slot_view(pass);
  return {
      .lines = &lines,
      .axis = static_cast<int>(std::ranges::find(order, one.axis) - order.begin()) +
              (has_parts_ ? 1 : 0),
      .extents = listed(one.to.extents, takes_parts(one) ? 2 : 1, 1),
      .batch = batch_extents(),
      .source_offset = source.offset * (one.from.is_complex ? 2 : 1),
      .source_strides = strides_of(source, one.from.is_complex),
      .source_length = one.from.extents[one.axis],
      .reads_ring = pass > 0,
      .strips = strips(),
      .owned = owned(pass),
      .multiplies_source = one.multiplies,
      .product = one.multiplies || one.middle == LineRequest::convolves ? product() : Product{}};
}

}  // namespace gridloom::kernels::gpu_fft
