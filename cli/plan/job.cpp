#include "plan/job.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "api/ghost_region.hpp"
#include "geometry/process_grid.hpp"
#include "shapes.hpp"
#include "support/settings.hpp"

namespace gridloom::cli {
namespace {

constexpr int most_ranks = 1 << 30;
constexpr int most_ranks_per_node = 1 << 16;
constexpr int most_blocks = 1 << 19;

Extents checked_size(const std::string& text) {
  const Extents extents = parse_size(text);
  geometry::check_extents(extents);
  return extents;
}

int count_ranks(const AxisList<int>& grid) {
  const double ranks = std::accumulate(grid.begin(), grid.end(), 1.0, std::multiplies<>());
  if (ranks > most_ranks) refuse("{} ranks are more than 2^30", ranks);
  return static_cast<int>(ranks);
}

AxisList<int> checked_grid(const PlanOptions& options, const Extents& extents) {
  const AxisList<int> grid = parse_grid(options.grid);
  if (grid.empty()) {
    if (options.ranks == 0) refuse("give the job's size, with --grid or --ranks");
    return geometry::choose_process_grid(extents, {options.ranks, *options.context.ranks_per_node});
  }
  if (grid.size() != extents.size() - 1) {
    refuse("--grid {} is not valid: give auto, or one positive number fewer than the {} axes",
           options.grid, extents.size());
  }
  if (options.ranks != 0 && options.ranks != count_ranks(grid)) {
    refuse("--grid {} has {} ranks, but --ranks is {}", options.grid, count_ranks(grid),
           options.ranks);
  }
  return grid;
}

void check_below(const char* name, int value, int limit) {
  if (value < 0 || value >= limit) refuse("{} {} must be from 0 to {}", name, value, limit - 1);
}

/// Only a running job can find its nodes, or the transport that suits it.
PlanOptions resolve_without_job(PlanOptions options) {
  ContextOptions& context = options.context = resolve(options.context);
  if (context.transport == Transport::automatic) context.transport = Transport::mpi;
  if (context.ranks_per_node == 0) context.ranks_per_node = 1;
  check_below("--ranks-per-node", *context.ranks_per_node, most_ranks_per_node + 1);
  return options;
}

}  // namespace

Job::Job(const PlanOptions& options)
    : options_(resolve_without_job(options)),
      extents_(checked_size(options.size)),
      grid_(checked_grid(options_, extents_)) {
  const bool is_halo = options.operation == Operation::halo;
  options_.ranks = count_ranks(grid_);
  if (is_halo) options_.to = options.from;

  check_below("--rank", options_.rank, options_.ranks);
  check_below(is_halo ? "--along" : "--from", options_.from, extents_.size());
  check_below("--to", options_.to, extents_.size());
  for (const int axis : options_.walls) check_below("--walls", axis, extents_.size());
  // Remainders go to the first ranks, so no pencil is larger than these.
  if (std::max(input(0).size(), output(0).size()) >
      (std::int64_t{1} << 50) / options.element_bytes) {
    refuse("--size {} needs more than 2^50 bytes on one rank", options.size);
  }
  const int rank = options_.rank;
  const double blocks = std::max(blocks_meeting(input(rank).box(), options_.to),
                                 blocks_meeting(output(rank).box(), options_.from));
  if (blocks > most_blocks) {
    refuse(
        "rank {} would exchange about {} blocks, and a schedule of more than {} is too large "
        "to list; give {}",
        rank, blocks, most_blocks, is_halo ? "fewer ranks or a smaller --width" : "fewer ranks");
  }
}

double Job::blocks_meeting(const Box& box, int axis) const {
  if (box.empty()) return 0;
  const auto parts = geometry::pencil_parts(grid_, axis);
  double blocks = 1;
  for (int a = 0; a < extents_.size(); ++a) {
    std::int64_t reach = box.extents()[a];
    if (options_.operation == Operation::halo) reach += 2 * options_.width;
    if (std::ranges::count(options_.walls, a) > 0) reach = std::min(reach, extents_[a]);
    const double owners = std::min<double>(parts[a], static_cast<double>(extents_[a]));
    blocks *= std::ceil(static_cast<double>(reach) * owners / static_cast<double>(extents_[a]));
  }
  return blocks;
}

geometry::Placement Job::place(int axis, int rank) const {
  LayoutOptions layout{.order = geometry::natural_order(extents_.size())};
  if (options_.contiguous) {
    std::rotate(layout.order.begin(), layout.order.begin() + axis, layout.order.end());
  }
  if (options_.operation == Operation::halo) {
    layout.halo = Extents::filled(extents_.size(), options_.width);
  }
  return {std::make_shared<geometry::Grid>(extents_, geometry::pencil_parts(grid_, axis), false),
          rank, layout};
}

geometry::Schedule Job::schedule() const {
  const int rank = options_.rank;
  const geometry::Placement from = input(rank);
  if (options_.operation == Operation::transpose) {
    return geometry::transpose_schedule(from.decomposition(), output(rank).decomposition(), rank);
  }
  HaloOptions halo{.periodic = AxisList<bool>::filled(extents_.size(), true),
                   .faces_only = options_.faces_only};
  for (const int axis : options_.walls) halo.periodic[axis] = false;
  group::Shared unshared;
  return geometry::halo_schedule(from.decomposition(), detail::ghost_region(from, halo, unshared),
                                 rank);
}

std::vector<int> Job::node() const {
  const int per_node = *options_.context.ranks_per_node;
  const int first = options_.rank / per_node * per_node;
  std::vector<int> ranks(std::min(per_node, options_.ranks - first));
  std::iota(ranks.begin(), ranks.end(), first);
  return ranks;
}

}  // namespace gridloom::cli
