#include "schedule/halo_sum.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "geometry/boxes.hpp"
#include "schedule/exchange.hpp"

namespace gridloom::schedule {
namespace {

/// A block of ghosts, and the owned cells that it is added to.
struct Addend {
  Box target;
  Sum::Term term;
};

/// The peers' blocks as they lie in the workspace, by rank.
std::map<int, std::vector<Addend>> buffered_addends(const Slice& slice) {
  std::map<int, std::vector<Addend>> addends;
  for (const std::vector<Peer>* route : {&slice.direct, &slice.network}) {
    for (const Peer& peer : *route) {
      for (const Transfer& block : peer.receives) {
        const Box target = geometry::shifted(geometry::whole(block.extents), block.to_corner);
        addends[peer.rank].push_back({target, {Sum::workspace, block.buffered}});
      }
    }
  }
  return addends;
}

/// For each axis, where any of the targets begins or ends, rising.
std::vector<std::vector<std::int64_t>> bounds_of(const std::vector<Addend>& addends, int axes) {
  std::vector<std::vector<std::int64_t>> all(axes);
  for (int a = 0; a < axes; ++a) {
    std::vector<std::int64_t>& bounds = all[a];
    for (const Addend& addend : addends) {
      bounds.insert(bounds.end(), {addend.target.lo[a], addend.target.hi[a]});
    }
    std::ranges::sort(bounds);
    bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
  }
  return all;
}

/// The term that `addend` has for `part` of its target.
Sum::Term term_for(const Addend& addend, const Box& part) {
  const Box within = geometry::shifted(part, geometry::negated(addend.target.lo));
  Sum::Term term = addend.term;
  term.view = term.view.at(within.lo);
  if (term.source != Sum::workspace) term.box = geometry::shifted(within, term.box.lo);
  return term;
}

/// Targets overlap at edges and corners. Cut at all their bounds, they fall into disjoint blocks.
SumPass disjoint_sums(const std::vector<Addend>& addends, const geometry::Placement& placement,
                      detail::Element element) {
  const auto bounds = bounds_of(addends, placement.box().axes());
  SumPass sums;
  std::map<std::int64_t, std::size_t> by_offset;
  for (const Addend& addend : addends) {
    Box intervals = addend.target;
    for (int a = 0; a < intervals.axes(); ++a) {
      for (std::int64_t* end : {&intervals.lo[a], &intervals.hi[a]}) {
        *end = std::ranges::lower_bound(bounds[a], *end) - bounds[a].begin();
      }
    }
    for_each_cell(intervals, [&](const Extents& interval) {
      Box part;
      for (int a = 0; a < interval.size(); ++a) {
        part.lo.push_back(bounds[a][interval[a]]);
        part.hi.push_back(bounds[a][interval[a] + 1]);
      }
      const geometry::View view = placement.view(part);
      const auto [entry, is_new] = by_offset.try_emplace(view.offset, sums.size());
      if (is_new) {
        sums.push_back({.box = part, .view = view, .element = element, .accumulates = true});
      }
      sums[entry->second].terms.push_back(term_for(addend, part));
    });
  }
  return sums;
}

}  // namespace

Schedule halo_sum_schedule(const geometry::Placement& placement,
                           const geometry::GhostRegion& ghosts, detail::Element element,
                           const Machine& machine) {
  geometry::Overlaps overlaps = geometry::reversed(
      geometry::halo_overlaps(placement.decomposition(), ghosts, placement.rank()));
  const auto is_own = [&](const geometry::PeerOverlap& shared) {
    return shared.peer == placement.rank();
  };

  // The rank's own ghosts need no copy: they are added from where they lie.
  geometry::Overlaps with_peers = overlaps;
  std::erase_if(with_peers, is_own);
  Schedule schedule =
      copy_schedule(placement, placement, std::move(with_peers), element.bytes, machine);
  schedule.is_single_span = schedule.overwrites_input = schedule.adds = true;
  Step& step = schedule.steps.front();

  auto buffered = buffered_addends(step.slices.front());
  std::vector<Addend> addends;
  SumPass zeros;
  for (const geometry::PeerOverlap& shared : overlaps) {
    addends.insert(addends.end(), buffered[shared.peer].begin(), buffered[shared.peer].end());
    for (const auto& [from, to] : shared.sends) {
      if (is_own(shared)) {
        addends.push_back({to, {Sum::moved, placement.view(from), from}});
      } else {
        zeros.push_back({from, placement.view(from), element});
      }
    }
  }
  // The ghosts that were sent come first, while they are still cached.
  SumPass& pass = step.sums.emplace_back(std::move(zeros));
  std::ranges::move(disjoint_sums(addends, placement, element), std::back_inserter(pass));
  step.overlaps = std::move(overlaps);
  return schedule;
}

}  // namespace gridloom::schedule
