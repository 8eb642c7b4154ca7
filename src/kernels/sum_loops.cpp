#include "kernels/sum_loops.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <tuple>

#include "geometry/cut.hpp"
#include "kernels/host/cache_line.hpp"

namespace gridloom::kernels {
namespace {

using schedule::Sum;

SumLoops loops_of_block(const Sum& sum) {
  const detail::Element& element = sum.element;
  std::vector<const geometry::View*> views{&sum.view};
  for (const Sum::Term& term : sum.terms) views.push_back(&term.view);

  SumLoops loops{.sum = &sum, .places = {}};
  loops.counts.fill(1);
  loops.counts[0] = element.bytes / element.part_bytes;
  for (const geometry::View* view : views) {
    loops.places.push_back({view->offset * element.bytes, {element.part_bytes}});
  }
  for (const int axis : geometry::order_of(sum.view)) {
    if (sum.box.extent(axis) == 1) continue;
    const int last = loops.depth - 1;
    const auto continues = [&](const geometry::View* view, const SumLoops::Place& place) {
      return view->strides[axis] * element.bytes == loops.counts[last] * place.strides[last];
    };
    if (!std::ranges::equal(views, loops.places, continues)) {
      for (std::size_t p = 0; p < views.size(); ++p) {
        loops.places[p].strides[loops.depth] = views[p]->strides[axis] * element.bytes;
      }
      ++loops.depth;
    }
    loops.counts[loops.depth - 1] *= sum.box.extent(axis);
  }
  return loops;
}

bool differ_only_in_offsets(const SumLoops& a, const SumLoops& b) {
  const auto work_of = [](const SumLoops& loops) {
    const Sum& sum = *loops.sum;
    return std::tuple(loops.counts, part_type_of(sum.element), sum.accumulates, sum.is_early,
                      sum.field);
  };
  const auto use_of = [](const Sum::Term& term) { return std::tuple(term.source, term.factor); };
  constexpr auto strides = &SumLoops::Place::strides;
  return work_of(a) == work_of(b) &&
         std::ranges::equal(a.sum->terms, b.sum->terms, {}, use_of, use_of) &&
         std::ranges::equal(a.places, b.places, {}, strides, strides);
}

/// If the two lie in the same rows, `earlier` gets a loop that takes both.
bool join(SumLoops& earlier, const SumLoops& later) {
  if (earlier.depth == max_sum_loops || !differ_only_in_offsets(earlier, later)) return false;
  const SumLoops::Place& target = earlier.places[0];
  const std::int64_t distance = std::abs(later.places[0].offset - target.offset);
  int rows = 1;
  while (rows < earlier.depth && target.strides[rows] <= distance) ++rows;
  const std::int64_t thickness = earlier.counts[rows - 1] * std::abs(target.strides[rows - 1]);
  if (rows == earlier.depth || thickness > line_bytes) return false;

  for (std::size_t p = 0; p < later.places.size(); ++p) {
    earlier.places[p].strides[earlier.depth] = later.places[p].offset - earlier.places[p].offset;
  }
  earlier.counts[earlier.depth] = 2;
  earlier.move_inwards(earlier.depth++, rows);
  return true;
}

}  // namespace

void SumLoops::move_inwards(int from, int to) {
  const auto rotate = [&](ByLoop& values) {
    std::rotate(values.begin() + to, values.begin() + from, values.begin() + from + 1);
  };
  rotate(counts);
  for (Place& place : places) rotate(place.strides);
}

std::vector<SumLoops> loops_of(const schedule::SumPass& pass) {
  std::vector<SumLoops> all;
  for (const Sum& sum : pass) {
    SumLoops loops = loops_of_block(sum);
    // The block at the other end of the rows is never far back.
    const auto recent = std::span(all).last(std::min<std::size_t>(all.size(), 64));
    if (std::ranges::none_of(recent, [&](SumLoops& earlier) { return join(earlier, loops); })) {
      all.push_back(std::move(loops));
    }
  }
  return all;
}

}  // namespace gridloom::kernels
