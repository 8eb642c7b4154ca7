#include "grid.hpp"

#include <algorithm>
#include <limits>

namespace gridloom::cudecomp {
namespace {

constexpr Triple natural_order{0, 1, 2};

/// Which side of the process grid splits `dim` in the pencils along `axis`.
int side_of(int axis, int dim) { return dim < axis ? dim : dim - 1; }

int start_of(int part, int parts, int cells) {
  return part * (cells / parts) + std::min(part, cells % parts);
}

/// Wide enough for the product of three extents.
__extension__ using Count = __int128;

Count rounded_up(Count elements) { return (elements + 63) / 64 * 64; }

std::int64_t narrowed(const char* subject, Count elements) {
  if (elements > std::numeric_limits<std::int64_t>::max()) {
    refuse("{} has {:.3g} elements, which is past 64 bits", subject, static_cast<double>(elements));
  }
  return static_cast<std::int64_t>(elements);
}

bool has_memory_orders(const Config& config) {
  return std::ranges::any_of(config.transpose_mem_order, [](const auto& order) {
    return std::ranges::any_of(order, [](int axis) { return axis >= 0; });
  });
}

}  // namespace

void check_geometry(const Config& config, int ranks) {
  const Triple split = split_extents(config);
  for (int a = 0; a < 3; ++a) {
    if (config.gdims[a] < 1) refuse("gdims = {} must be positive", listed(config.gdims));
    if (split[a] < 0 || split[a] > config.gdims[a]) {
      refuse("gdims_dist = {} must be from 0 to gdims = {}", listed(split), listed(config.gdims));
    }
    if (has_memory_orders(config) &&
        !std::ranges::is_permutation(config.transpose_mem_order[a], natural_order)) {
      refuse("transpose_mem_order must be all negative or three permutations, and holds {}",
             listed(config.transpose_mem_order[a]));
    }
  }
  const auto [rows, columns] = config.pdims;
  if ((rows != 0 || columns != 0) && (rows < 1 || std::int64_t{rows} * columns != ranks)) {
    refuse("pdims = {} must be two zeros, or positive with a product of {}, the number of ranks",
           listed(config.pdims), ranks);
  }
  if (config.rank_order != CUDECOMP_RANK_ORDER_ROW_MAJOR &&
      config.rank_order != CUDECOMP_RANK_ORDER_COL_MAJOR) {
    refuse("rank_order = {} is not a cudecompRankOrder_t", static_cast<int>(config.rank_order));
  }
}

Triple split_extents(const Config& config) {
  return std::to_array(std::ranges::count(config.gdims_dist, 0) == 0 ? config.gdims_dist
                                                                     : config.gdims);
}

LayoutOptions layout_options(const Config& config, int axis, const Margins& margins) {
  Triple order = natural_order;
  if (has_memory_orders(config)) {
    order = std::to_array(config.transpose_mem_order[axis]);
  } else if (config.transpose_axis_contiguous[axis]) {
    order = {axis, (axis + 1) % 3, (axis + 2) % 3};
  }
  return {order, margins.halo, margins.padding};
}

Grid::Grid(const Config& config, int rank) : config_(config), split_(split_extents(config)) {
  const auto [rows, columns] = config.pdims;
  place_ = config.rank_order == CUDECOMP_RANK_ORDER_COL_MAJOR
               ? Place{rank % rows, rank / rows}
               : Place{rank / columns, rank % columns};
}

int Grid::rank_at(const Place& place) const {
  const auto [rows, columns] = config_.pdims;
  return config_.rank_order == CUDECOMP_RANK_ORDER_COL_MAJOR ? place[0] + rows * place[1]
                                                             : place[0] * columns + place[1];
}

Cuts Grid::cuts(int axis) const {
  Cuts cuts(3);
  for (int dim = 0; dim < 3; ++dim) {
    if (dim == axis) continue;
    const int parts = config_.pdims[side_of(axis, dim)];
    // The last owner also takes the cells beyond `gdims_dist`.
    cuts[dim].resize(parts + 1, config_.gdims[dim]);
    for (int part = 0; part < std::min(parts, split_[dim]); ++part) {
      cuts[dim][part] = start_of(part, parts, split_[dim]);
    }
  }
  return cuts;
}

Box Grid::box(int axis) const {
  Box box{Triple{}, config_.gdims};
  for (int dim = 0; dim < 3; ++dim) {
    if (dim == axis) continue;
    const int parts = config_.pdims[side_of(axis, dim)];
    const int part = place_[side_of(axis, dim)];
    const bool is_last_owner = part + 1 == std::min(parts, split_[dim]);
    box.lo[dim] = start_of(part, parts, split_[dim]);
    if (!is_last_owner) box.hi[dim] = start_of(part + 1, parts, split_[dim]);
  }
  return box;
}

cudecompPencilInfo_t Grid::info(int axis, const Margins& margins) const {
  cudecompPencilInfo_t info{};
  info.struct_size = sizeof info;
  info.magic = CUDECOMP_PENCIL_INFO_MAGIC;
  info.version = CUDECOMP_PENCIL_INFO_VERSION;
  Count size = 1;
  const Box owned = box(axis);
  const Order order = layout_options(config_, axis, {}).order;
  for (int i = 0; i < 3; ++i) {
    const int dim = order[i];
    const std::int64_t stored =
        owned.extent(dim) + std::int64_t{2} * margins.halo[dim] + margins.padding[dim];
    if (stored > std::numeric_limits<std::int32_t>::max()) {
      refuse("halo extents {} and padding {} make a shape past 32 bits", listed(margins.halo),
             listed(margins.padding));
    }
    size *= stored;
    info.shape[i] = static_cast<std::int32_t>(stored);
    info.lo[i] = static_cast<std::int32_t>(owned.lo[dim]);
    info.hi[i] = static_cast<std::int32_t>(owned.hi[dim] - 1);
    info.order[i] = dim;
    info.halo_extents[i] = margins.halo[i];
    info.padding[i] = margins.padding[i];
  }
  info.size = narrowed("the pencil", size);
  return info;
}

int Grid::shifted_rank(int axis, int dim, int displacement, bool periodic) const {
  Place place = place_;
  if (dim == axis) return displacement == 0 || periodic ? rank_at(place) : -1;
  const int side = side_of(axis, dim);
  const int parts = config_.pdims[side];
  const std::int64_t part = std::int64_t{place[side]} + displacement;
  if (!periodic && (part < 0 || part >= parts)) return -1;
  place[side] = static_cast<int>((part % parts + parts) % parts);
  return rank_at(place);
}

std::int64_t Grid::largest_pencil(int axis) const {
  Count cells = config_.gdims[axis];
  for (int dim = 0; dim < 3; ++dim) {
    if (dim == axis) continue;
    const int widest = (split_[dim] - 1) / config_.pdims[side_of(axis, dim)] + 1;
    cells *= widest + (config_.gdims[dim] - split_[dim]);
  }
  return narrowed("the largest pencil", cells);
}

std::int64_t Grid::widest(int axis, int dim) const {
  if (dim == axis) return config_.gdims[dim];
  const int parts = config_.pdims[side_of(axis, dim)];
  const int first = (split_[dim] - 1) / parts + 1;
  const int last = std::max(split_[dim] / parts, 1) + (config_.gdims[dim] - split_[dim]);
  return std::max(first, last);
}

std::int64_t Grid::transpose_workspace() const {
  Count most = 0;
  for (const auto [from, to] : transposes) {
    most = std::max(most, rounded_up(largest_pencil(from)) + largest_pencil(to));
  }
  return narrowed("the workspace", most);
}

std::int64_t Grid::halo_workspace(int axis, const Triple& halo) const {
  Count most = 0;
  for (int dim = 0; dim < 3; ++dim) {
    Count slab = halo[dim];
    for (const int other : {(dim + 1) % 3, (dim + 2) % 3}) {
      slab *= widest(axis, other) + std::int64_t{2} * halo[other];
    }
    most = std::max(most, 4 * rounded_up(slab));
  }
  return narrowed("the workspace", most);
}

}  // namespace gridloom::cudecomp
