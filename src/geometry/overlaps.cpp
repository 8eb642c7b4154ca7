#include "geometry/overlaps.hpp"

#include <algorithm>
#include <utility>

#include "geometry/boxes.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "support/text.hpp"

namespace gridloom::geometry {
namespace {

/// Links `rank` to those `candidates` for which `blocks(sender, receiver)` finds anything. Both
/// ends of a pair call the same function, which is why their lists agree.
template <class Find>
Overlaps overlaps_with(std::vector<int> candidates, int rank, int ranks, const Find& blocks) {
  const auto distance = [&](int peer) { return peer >= rank ? peer - rank : peer - rank + ranks; };
  std::sort(candidates.begin(), candidates.end(),
            [&](int a, int b) { return distance(a) < distance(b); });
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

  Overlaps overlaps;
  for (const int peer : candidates) {
    PeerOverlap shared{peer, blocks(rank, peer), blocks(peer, rank)};
    if (!shared.sends.empty() || !shared.receives.empty()) overlaps.push_back(std::move(shared));
  }
  return overlaps;
}

void append(std::vector<int>& ranks, const std::vector<int>& more) {
  ranks.insert(ranks.end(), more.begin(), more.end());
}

Box grown(Box box, const Extents& low, const Extents& high) {
  for (int a = 0; a < box.axes(); ++a) {
    box.lo[a] -= low[a];
    box.hi[a] += high[a];
  }
  return box;
}

/// Calls `visit(part, shift)` for each periodic image of the array that `region` meets. `part` lies
/// in the array itself, and adding `shift` carries it into `region`.
template <class Visit>
void for_each_image(const Box& region, const Extents& extents, const AxisList<bool>& periodic,
                    const Visit& visit) {
  Box images;
  for (int a = 0; a < region.axes(); ++a) {
    images.lo.push_back(periodic[a] ? divide_down(region.lo[a], extents[a]) : 0);
    images.hi.push_back(periodic[a] ? divide_down(region.hi[a] - 1, extents[a]) + 1 : 1);
  }
  for_each_cell(images, [&](Extents shift) {
    for (int a = 0; a < shift.size(); ++a) shift[a] *= extents[a];
    visit(intersection(shifted(region, negated(shift)), whole(extents)), shift);
  });
}

/// The disjoint boxes of ghosts to fill around `owned`, one pair for each axis. The higher axes
/// take the edges and corners.
std::vector<Box> ghost_slabs(const Box& owned, const GhostRegion& ghosts) {
  std::vector<Box> slabs;
  if (owned.empty()) return slabs;
  Box filled = owned;
  for (int a = 0; a < owned.axes(); ++a) {
    Box below = filled;
    below.hi[a] = owned.lo[a];
    below.lo[a] -= ghosts.low[a];
    Box above = filled;
    above.lo[a] = owned.hi[a];
    above.hi[a] += ghosts.high[a];
    if (!below.empty()) slabs.push_back(below);
    if (!above.empty()) slabs.push_back(above);
    if (ghosts.faces_only) continue;
    filled.lo[a] = below.lo[a];
    filled.hi[a] = above.hi[a];
  }
  return slabs;
}

/// Extends `block` by `span` wherever it reaches the edge of `owned`.
Box spanning(Box block, const Box& owned, const Extents& span) {
  for (int a = 0; a < block.axes(); ++a) {
    if (block.lo[a] == owned.lo[a]) block.lo[a] -= span[a];
    if (block.hi[a] == owned.hi[a]) block.hi[a] += span[a];
  }
  return block;
}

}  // namespace

Overlaps transpose_overlaps(const Decomposition& from, const Decomposition& to, int rank) {
  std::vector<int> peers = to.owners(from.box(rank));
  append(peers, from.owners(to.box(rank)));
  return overlaps_with(peers, rank, from.ranks(), [&](int sender, int receiver) {
    const Box block = intersection(from.box(sender), to.box(receiver));
    return block.empty() ? std::vector<Overlap>{} : std::vector<Overlap>{{block, block}};
  });
}

Overlaps halo_overlaps(const Decomposition& decomposition, const GhostRegion& ghosts, int rank) {
  const Extents& extents = decomposition.extents();
  const Box mine = decomposition.box(rank);
  if (mine.empty()) return {};

  // A rank receives from as far as its ghosts reach, and sends as far the other way.
  std::vector<int> peers;
  for (const Box& reach :
       {grown(mine, ghosts.low, ghosts.high), grown(mine, ghosts.high, ghosts.low)}) {
    for_each_image(reach, extents, ghosts.periodic, [&](const Box& part, const Extents&) {
      append(peers, decomposition.owners(part));
    });
  }

  return overlaps_with(peers, rank, decomposition.ranks(), [&](int sender, int receiver) {
    const Box source = decomposition.box(sender);
    const Box owned = decomposition.box(receiver);
    std::vector<Overlap> blocks;
    for (const Box& slab : ghost_slabs(owned, ghosts)) {
      for_each_image(slab, extents, ghosts.periodic, [&](const Box& part, const Extents& shift) {
        const Box cells = intersection(part, source);
        if (cells.empty()) return;
        const Box block = spanning(shifted(cells, shift), owned, ghosts.span);
        blocks.push_back({shifted(block, negated(shift)), block});
      });
    }
    return blocks;
  });
}

Overlaps reversed(Overlaps overlaps) {
  for (PeerOverlap& shared : overlaps) {
    std::swap(shared.sends, shared.receives);
    for (Overlap& block : shared.sends) std::swap(block.from, block.to);
    for (Overlap& block : shared.receives) std::swap(block.from, block.to);
  }
  return overlaps;
}

std::string describe(const PeerOverlap& shared) {
  std::string text;
  for (const Overlap& block : shared.sends) {
    text += fmt::format("  send    {}\n", to_string(block.from));
  }
  for (const Overlap& block : shared.receives) {
    text += fmt::format("  receive {}\n", to_string(block.to));
  }
  return text;
}

}  // namespace gridloom::geometry
