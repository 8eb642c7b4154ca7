#include "plan/job.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "api/fft_problem.hpp"
#include "api/ghost_region.hpp"
#include "geometry/process_grid.hpp"
#include "kernels/batches.hpp"
#include "schedule/fft.hpp"
#include "schedule/fusing.hpp"
#include "shapes.hpp"
#include "support/settings.hpp"
#include "transport/table.hpp"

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

detail::FftTypes fft_types(const std::string& name) {
  return {name == "float32" || name == "complex64" ? 4 : 8, name.starts_with("complex"), true};
}

schedule::Machine machine_of(const PlanOptions& options) {
  const ContextOptions& context = options.context;
  const int per_node = *context.ranks_per_node;
  const int first = options.rank / per_node * per_node;
  std::vector<int> node(std::min(per_node, options.ranks - first));
  std::iota(node.begin(), node.end(), first);

  const auto entries = transport::table();
  const schedule::Abilities abilities =
      std::ranges::find(entries, *context.transport, &transport::Entry::name)
          ->abilities(context.memory);
  if (!abilities.needs_host && context.memory != Memory::device) {
    refuse("transport {} needs --memory device", to_string(*context.transport));
  }
  return {{options.ranks, per_node}, node, context.memory, *context.sync, abilities,
          *context.chunk_bytes};
}

}  // namespace

Job::Job(const PlanOptions& options)
    : options_(resolve_without_job(options)),
      extents_(checked_size(options.size)),
      grid_(checked_grid(options_, extents_)) {
  const bool is_halo = options.operation == Operation::halo;
  options_.ranks = count_ranks(grid_);
  if (options.operation != Operation::transpose) options_.to = options.from;
  if (options.operation == Operation::fft) {
    const detail::FftTypes types = fft_types(options.fft_type);
    options_.element_bytes = types.real_bytes * (types.is_field_complex ? 2 : 1);
  }

  check_below("--rank", options_.rank, options_.ranks);
  check_below(options.operation == Operation::transpose ? "--from" : "--along", options_.from,
              extents_.size());
  check_below("--to", options_.to, extents_.size());
  for (const int axis : options_.walls) check_below("--walls", axis, extents_.size());
  // Remainders go to the first ranks, so no pencil is larger than these.
  if (std::max(input(0).size(), place(options_.to, 0).size()) >
      (std::int64_t{1} << 50) / options_.element_bytes) {
    refuse("--size {} needs more than 2^50 bytes on one rank", options.size);
  }
  const int rank = options_.rank;
  double blocks = std::max(blocks_meeting(input(rank).box(), options_.to),
                           blocks_meeting(place(options_.to, rank).box(), options_.from));
  if (options.operation == Operation::fft) blocks = std::ranges::max(grid_);
  if (blocks > most_blocks) {
    refuse(
        "rank {} would exchange about {} blocks, and a schedule of more than {} is too large "
        "to list; give {}",
        rank, blocks, most_blocks, is_halo ? "fewer ranks or a smaller --width" : "fewer ranks");
  }
  machine_ = machine_of(options_);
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

/// Planning lists every chunk, so a slip of the finger could fill this machine's memory.
void Job::check_chunks(double bytes, int peers) const {
  constexpr std::int64_t most_chunks = 1 << 20;
  const std::int64_t chunk_bytes =
      schedule::chunk_bytes_for(machine_, peers, static_cast<std::int64_t>(bytes / 2));
  if (bytes / static_cast<double>(chunk_bytes) <= most_chunks) return;
  refuse("this rank has more than {} chunks of {} bytes; give more ranks or larger --chunk-bytes",
         most_chunks, chunk_bytes);
}

std::deque<schedule::Schedule> Job::schedules() const {
  const geometry::Placement from = input(options_.rank);
  const std::int64_t element_bytes = options_.element_bytes;
  group::Shared unshared;
  if (options_.operation == Operation::transpose) {
    return {schedule::transpose_schedule(from, place(options_.to, options_.rank), element_bytes,
                                         machine_)};
  }
  if (options_.operation == Operation::halo) {
    HaloOptions halo{.periodic = AxisList<bool>::filled(extents_.size(), true),
                     .faces_only = options_.faces_only};
    for (const int axis : options_.walls) halo.periodic[axis] = false;
    return {schedule::halo_schedule(from, detail::ghost_region(from, halo, unshared), element_bytes,
                                    machine_)};
  }
  // Slices are listed as the schedules are made, and all are larger than a chunk.
  check_chunks(2 * static_cast<double>(input(0).size() * element_bytes), std::ranges::max(grid_));
  const FftOptions fft{.strategy = options_.strategy == "staged" ? FftStrategy::staged
                                                                 : FftStrategy::automatic};
  const schedule::FftProblem problem =
      detail::fft_problem(from, fft_types(options_.fft_type), fft, machine_.memory, unshared);
  std::deque<schedule::Schedule> both = fft_schedules(problem, machine_);
  stage_wasteful_steps(both, problem, machine_, options_.fields);
  return both;
}

schedule::Plan Job::plan() const {
  std::deque<schedule::Schedule> all = schedules();
  const int fields = options_.fields;
  if (options_.operation == Operation::fft) {
    return make_plan(std::move(all), machine_, {fields, fields, 0});
  }
  const std::vector<schedule::Peer>& peers = all.front().steps.front().slices.front().network;
  std::int64_t cells = 0;
  for (const schedule::Peer& peer : peers) cells += cells_of(peer.sends) + cells_of(peer.receives);
  check_chunks(static_cast<double>(cells * options_.element_bytes), static_cast<int>(peers.size()));
  const std::int64_t room = room_for(all.front());
  return make_plan(std::move(all), machine_, {fields, kernels::max_fields, room});
}

}  // namespace gridloom::cli
