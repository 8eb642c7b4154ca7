#include "executor/halo_requirements.hpp"

#include <algorithm>
#include <utility>

namespace gridloom::executor {
namespace {

/// The blocks, or a box around them if they are very many.
std::vector<Box> few_boxes(std::vector<Box> blocks) {
  constexpr std::size_t most_blocks = 256;
  if (blocks.size() <= most_blocks) return blocks;
  Box around = blocks.front();
  for (const Box& block : blocks) {
    for (int a = 0; a < around.axes(); ++a) {
      around.lo[a] = std::min(around.lo[a], block.lo[a]);
      around.hi[a] = std::max(around.hi[a], block.hi[a]);
    }
  }
  return {around};
}

}  // namespace

void require_for_halo(const schedule::Schedule& halo, Requirements& requirements) {
  std::vector<Box> read;
  std::vector<Box> written;
  for (const geometry::PeerOverlap& shared : halo.steps.front().overlaps) {
    for (const geometry::Overlap& block : shared.sends) read.push_back(block.from);
    for (const geometry::Overlap& block : shared.receives) written.push_back(block.to);
  }
  for (const schedule::SumPass& pass : halo.steps.front().sums) {
    for (const schedule::Sum& sum : pass) {
      requirements.alignment = sum.element.part_bytes;
      if (halo.adds) continue;  // Its sums touch just the two ends of its blocks.
      written.push_back(sum.box);
      for (const schedule::Sum::Term& term : sum.terms) read.push_back(term.box);
    }
  }
  requirements.in.cells = few_boxes(std::move(read));
  requirements.out.cells = few_boxes(std::move(written));
  requirements.adds = halo.adds;
}

}  // namespace gridloom::executor
