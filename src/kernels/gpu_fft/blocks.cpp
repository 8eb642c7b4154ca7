// The table that tells a pass who owns each of its results.
#include <algorithm>
#include <limits>
#include <numeric>

#include "kernels/gpu_fft/pass.hpp"
#include "support/fail.hpp"

namespace gridloom::kernels::gpu_fft {
namespace {

/// Cuts each axis wherever a block begins. One block then owns each cell of that grid.
void find_owners(Pass& pass, const PassRequest& request, TableMaker& table) {
  if (request.owned.size() > std::numeric_limits<std::uint16_t>::max()) {
    fail(ErrorKind::unsupported, "a rank's results in a GPU's FFT have more than 65535 owners");
  }
  std::array<std::vector<std::uint32_t>, most_axes> cuts;
  PerAxis scales{};
  std::int64_t size = request.extents[request.axis];
  for (int a = 0; a < most_axes; ++a) {
    if (a == request.axis) continue;
    std::vector<std::uint32_t>& before = cuts[a];
    before.resize(request.extents[a]);
    for (const Owned& block : request.owned) before[block.lo[a]] = block.lo[a] > 0 ? size : 0;
    std::partial_sum(before.begin(), before.end(), before.begin());
    scales[a] = size;
    size = narrowed(size + before.back(), "pieces of lines");
    if (before.back() > 0) pass.axes[a].cuts = table.add(before);
  }

  std::vector<std::uint16_t> owners(size);
  for (std::uint32_t b = 0; b < request.owned.size(); ++b) {
    const Owned& block = request.owned[b];
    const auto fill = [&](const auto& self, int a, std::int64_t first) -> void {
      if (a == most_axes) {
        const auto line = owners.begin() + first;
        return std::fill(line + block.lo[request.axis], line + block.hi[request.axis], b);
      }
      if (a == request.axis) return self(self, a + 1, first);
      for (auto at = cuts[a][block.lo[a]]; at <= cuts[a][block.hi[a] - 1]; at += scales[a]) {
        self(self, a + 1, first + at);
      }
    };
    fill(fill, 0, 0);
  }
  pass.owners = table.add(owners);
  for (const int b : {0, 1}) pass.are_bands_cut[b] = pass.axes[pass.bands[b]].cuts.exists();
}

/// Only where every block has a piece of every line.
void add_padding(Pass& pass, const PassRequest& request, TableMaker& table) {
  if (std::ranges::any_of(pass.axes, [](const Axis& axis) { return axis.cuts.exists(); })) return;
  std::vector<PaddingCell> cells;
  for (std::uint32_t b = 0; b < request.owned.size(); ++b) {
    const Owned& block = request.owned[b];
    const auto end = static_cast<std::uint32_t>(block.hi[pass.axis]);
    for (std::uint32_t c = end; c < end + block.padding; ++c) {
      cells.push_back({b + (c & pass.strip_mask), c});
    }
  }
  if (cells.empty()) return;
  pass.padding_cells = table.add(cells);
  pass.padding.per_line = Divisor::of(std::ssize(cells));
}

/// The next cell of a strip's row lies beside its first, and not as far on as the stride says.
void cut_into_strips(Pass& pass, const Strips& strips, std::vector<Block>& blocks) {
  pass.strip_mask = strips.cells - 1;
  while (std::ssize(blocks) < strips.cells) {
    Block next = blocks.back();
    next.offset += 2 - std::int64_t{next.strides[pass.axis]};
    blocks.push_back(next);
  }
}

}  // namespace

std::uint32_t narrowed(std::int64_t value, const char* what) {
  if (value > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::unsupported, "a GPU's FFT cannot have {} {}; the most is 2^31 - 1", value,
         what);
  }
  return static_cast<std::uint32_t>(value);
}

void add_blocks(Pass& pass, const PassRequest& request, Tables& tables) {
  std::vector<Block> blocks;
  for (const Owned& owned : request.owned) {
    Block& block = blocks.emplace_back(Block{owned.offset, {}, owned.target});
    for (int a = 0; a < most_axes; ++a) {
      block.strides[a] = narrowed(owned.strides[a], "real numbers between neighbouring cells");
    }
  }
  if (request.writes_strips()) cut_into_strips(pass, request.strips, blocks);
  TableMaker table;
  pass.blocks = table.add(blocks);
  pass.block_count = Divisor::of(std::ssize(blocks));
  if (request.owned.size() > 1) find_owners(pass, request, table);
  if (pass.out.is_complex && !request.lines->is_packed) add_padding(pass, request, table);
  pass.tables[Table::of_owners] = tables.add(table);
}

}  // namespace gridloom::kernels::gpu_fft
