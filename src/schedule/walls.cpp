#include "schedule/walls.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "geometry/boxes.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

/// Along one axis, layer `i` of a run takes `factor` times cell `first + i * step`.
struct Mirror {
  std::int64_t first = 0;
  int step = 0;
  int factor = 1;
};

/// The layers from `lo` to `hi` of one axis, each of which is the sum of its mirrors.
struct Layers {
  std::int64_t lo = 0;
  std::int64_t hi = 0;
  std::vector<Mirror> mirrors{};
};

Layers unchanged(std::int64_t lo, std::int64_t hi) { return {lo, hi, {{lo, 1}}}; }

/// The layers from `lo` on that lie in the same image of an axis of `n` cells. Images alternate
/// between mirrored and upright, and the array itself is image 0.
Layers image_from(std::int64_t lo, std::int64_t hi, std::int64_t n, Wall rule) {
  if (rule == Wall::zero) return {lo, hi};
  const bool shares_end_cells = rule == Wall::reflect || rule == Wall::antireflect;
  if (shares_end_cells && n == 1) return {lo, hi, {Mirror{}}};

  const std::int64_t length = shares_end_cells ? n - 1 : n;
  const std::int64_t skipped = shares_end_cells && lo > 0 ? 1 : 0;
  const auto image = static_cast<int>(divide_down(lo - skipped, length));
  const std::int64_t within = lo - image * length;
  const bool is_mirrored = image % 2 != 0;
  const bool negates = is_mirrored && (rule == Wall::antisymmetric || rule == Wall::antireflect);

  Layers layers{lo, std::min(hi, (image + 1) * length + skipped)};
  if (rule == Wall::antireflect) {  // Every two images, it rises by twice the rise of the array.
    const int odd = is_mirrored ? 1 : 0;
    for (const Mirror end : {Mirror{0, 0, odd - image}, Mirror{n - 1, 0, odd + image}}) {
      if (end.factor != 0) layers.mirrors.push_back(end);
    }
  }
  layers.mirrors.push_back(
      {is_mirrored ? n - 1 - within : within, is_mirrored ? -1 : 1, negates ? -1 : 1});
  return layers;
}

/// What a rank holds along one axis after the exchange, and then its ghosts that have a rule.
std::vector<Layers> layers_along(int axis, const geometry::Placement& placement,
                                 const geometry::GhostRegion& ghosts) {
  const std::int64_t n = placement.decomposition().extents()[axis];
  const std::int64_t lo = placement.box().lo[axis] - ghosts.low[axis];
  const std::int64_t hi = placement.box().hi[axis] + ghosts.high[axis];
  const std::int64_t span = ghosts.span[axis];
  if (ghosts.periodic[axis] || span > 0) return {unchanged(lo - span, hi + span)};

  std::vector<Layers> all{unchanged(std::max<std::int64_t>(lo, 0), std::min(hi, n))};
  const auto add = [&](std::int64_t from, std::int64_t to, Wall rule) {
    for (; rule != Wall::none && from < to; from = all.back().hi) {
      all.push_back(image_from(from, to, n, rule));
    }
  };
  add(lo, 0, ghosts.walls[axis].low);
  add(n, hi, ghosts.walls[axis].high);
  return all;
}

/// The cells that a mirror reads for `count` layers.
std::pair<std::int64_t, std::int64_t> range_of(const Mirror& mirror, std::int64_t count) {
  const std::int64_t last = mirror.first + (count - 1) * mirror.step;
  return {std::min(mirror.first, last), std::max(mirror.first, last) + 1};
}

bool reads_within(const Layers& layers, std::int64_t lo, std::int64_t hi) {
  return std::ranges::all_of(layers.mirrors, [&](const Mirror& mirror) {
    const auto [first, end] = range_of(mirror, layers.hi - layers.lo);
    return lo <= first && end <= hi;
  });
}

void check_mirrors(int axis, const std::vector<Layers>& all) {
  for (const Layers& layers : all) {
    for (const Mirror& mirror : layers.mirrors) {
      const auto [lo, hi] = range_of(mirror, layers.hi - layers.lo);
      if (lo >= all.front().lo && hi <= all.front().hi) continue;
      refuse(
          "a wall of axis {} mirrors the cells [{}, {}), but this rank holds only [{}, {}) after "
          "the exchange; exchange both sides of that axis, or fewer layers",
          axis, lo, hi, all.front().lo, all.front().hi);
    }
  }
}

/// The block that has `chosen` layers on each axis. It has a term for each choice of mirrors.
Sum sum_of(const AxisList<const Layers*>& chosen, const geometry::Placement& placement,
           detail::Element element) {
  Box box;
  Extents counts;
  for (const Layers* layers : chosen) {
    box.lo.push_back(layers->lo);
    box.hi.push_back(layers->hi);
    counts.push_back(std::ssize(layers->mirrors));
  }
  Sum sum{box, placement.view(box), element};
  for_each_cell(geometry::whole(counts), [&](const Extents& choice) {
    Sum::Term term{.view = sum.view, .box = box};
    for (int a = 0; a < box.axes(); ++a) {
      const Mirror& mirror = chosen[a]->mirrors[choice[a]];
      std::tie(term.box.lo[a], term.box.hi[a]) = range_of(mirror, box.extent(a));
      term.view.offset += (mirror.first - box.lo[a]) * sum.view.strides[a];
      term.view.strides[a] *= mirror.step;
      term.factor *= mirror.factor;
    }
    sum.terms.push_back(term);
  });
  // A plain copy keeps every bit, even of a signalling NaN.
  if (sum.terms.size() == 1 && sum.terms[0].factor == 1) sum.element.kind = detail::Element::opaque;
  return sum;
}

/// Appends a block for each choice of layers.
void append_blocks(SumPass& pass, const std::vector<std::vector<Layers>>& axes,
                   const geometry::Placement& placement, detail::Element element) {
  Extents counts;
  for (const std::vector<Layers>& layers : axes) counts.push_back(std::ssize(layers));
  for_each_cell(geometry::whole(counts), [&](const Extents& choice) {
    AxisList<const Layers*> chosen;
    for (int a = 0; a < choice.size(); ++a) chosen.push_back(&axes[a][choice[a]]);
    pass.push_back(sum_of(chosen, placement, element));
  });
}

/// The cells of a periodic axis that the rank spans, taken from where their ghosts are filled from.
std::vector<Layers> wrapped(const Layers& held, std::int64_t n) {
  std::vector<Layers> images;
  for (std::int64_t lo = held.lo; lo < held.hi; lo = images.back().hi) {
    const std::int64_t start = divide_down(lo, n) * n;
    images.push_back({lo, std::min(held.hi, start + n), {{lo - start, 1}}});
  }
  return images;
}

/// Takes the layers that read only the cells from `lo` to `hi` out of `all`, and returns them.
std::vector<Layers> take_within(std::vector<Layers>& all, std::int64_t lo, std::int64_t hi) {
  std::vector<Layers> within;
  for (const Layers& layers : std::exchange(all, {})) {
    if (layers.lo <= lo && hi <= layers.hi) {  // They are unchanged.
      within.push_back(unchanged(lo, hi));
      if (layers.lo < lo) all.push_back(unchanged(layers.lo, lo));
      if (hi < layers.hi) all.push_back(unchanged(hi, layers.hi));
    } else {
      (reads_within(layers, lo, hi) ? within : all).push_back(layers);
    }
  }
  return within;
}

/// The same cells as `append_blocks` gives, of which as many as possible are early.
void append_early_and_late(SumPass& pass, std::vector<std::vector<Layers>> axes,
                           const geometry::Placement& placement,
                           const geometry::GhostRegion& ghosts, detail::Element element) {
  const Box& owned = placement.box();
  std::vector<std::vector<Layers>> early;
  for (int a = 0; a < owned.axes(); ++a) {
    const std::int64_t n = placement.decomposition().extents()[a];
    const std::int64_t span = ghosts.span[a];
    if (ghosts.periodic[a] && span == 0 && owned.extent(a) == n) {
      early.push_back(wrapped(axes[a].front(), n));
      continue;
    }
    early.push_back(take_within(axes[a], owned.lo[a] - span, owned.hi[a] + span));
    append_blocks(pass, axes, placement, element);
    axes[a] = early[a];
  }
  const std::size_t late = pass.size();
  append_blocks(pass, early, placement, element);
  for (Sum& sum : std::span(pass).subspan(late)) sum.is_early = true;
}

/// One axis as a pass finds it that comes after the one which fills its walls.
Layers filled(const std::vector<Layers>& all) {
  return unchanged(std::ranges::min(all, {}, &Layers::lo).lo,
                   std::ranges::max(all, {}, &Layers::hi).hi);
}

}  // namespace

std::vector<SumPass> wall_sums(const geometry::Placement& placement,
                               const geometry::GhostRegion& ghosts, detail::Element element,
                               Memory memory) {
  const Box& owned = placement.box();
  if (ghosts.walls.empty() || owned.empty()) return {};
  std::vector<std::vector<Layers>> along;
  std::vector<std::vector<Layers>> spanned;  // What the blocks of another axis's walls span.
  for (int a = 0; a < owned.axes(); ++a) {
    check_mirrors(a, along.emplace_back(layers_along(a, placement, ghosts)));
    const Layers face = unchanged(owned.lo[a] - ghosts.span[a], owned.hi[a] + ghosts.span[a]);
    spanned.push_back({ghosts.faces_only ? face : along[a].front()});
  }

  const auto rounds = [](const Layers& layers) { return layers.mirrors.size() > 1; };
  std::vector<SumPass> passes;
  bool has_rounded = false;
  for (int a = 0; a < owned.axes(); ++a) {
    if (along[a].size() == 1) continue;
    if (std::ranges::any_of(along[a], rounds) && !ghosts.faces_only &&
        std::exchange(has_rounded, true)) {
      for (int done = 0; done < a; ++done) spanned[done] = {filled(along[done])};
      passes.emplace_back();
    }
    if (passes.empty()) passes.emplace_back();

    // An edge or a corner belongs to its highest axis with a wall.
    std::vector<std::vector<Layers>> axes = spanned;
    axes[a].assign(along[a].begin() + 1, along[a].end());
    if (memory == Memory::device && passes.size() == 1) {
      append_early_and_late(passes.back(), axes, placement, ghosts, element);
    } else {
      append_blocks(passes.back(), axes, placement, element);
    }
    if (!ghosts.faces_only) spanned[a] = along[a];
  }
  return passes;
}

}  // namespace gridloom::schedule
