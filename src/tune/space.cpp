#include "tune/space.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/process_grid.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "transport/table.hpp"

namespace gridloom::tuning {
namespace {

template <class T>
bool has(const std::vector<T>& list, const T& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

/// Over the pencils along all axes.
std::int64_t empty_ranks(const Extents& extents, const AxisList<int>& grid, int ranks) {
  std::int64_t empty = 0;
  for (int along = 0; along < extents.size(); ++along) {
    const AxisList<int> parts = geometry::pencil_parts(grid, along);
    std::int64_t busy = 1;
    for (int a = 0; a < extents.size(); ++a) busy *= std::min<std::int64_t>(parts[a], extents[a]);
    empty += ranks - busy;
  }
  return empty;
}

/// The likeliest come first.
std::vector<AxisList<int>> fullest_grids(const Extents& extents,
                                         const geometry::Topology& topology) {
  std::vector<AxisList<int>> grids = geometry::process_grids_by_cost(extents, topology);
  const std::int64_t fewest = empty_ranks(extents, grids.front(), topology.ranks);
  std::erase_if(
      grids, [&](const auto& grid) { return empty_ranks(extents, grid, topology.ranks) > fewest; });
  return grids;
}

std::vector<AxisList<int>> open_grids(const Extents& extents, const TuneOptions& options,
                                      const geometry::Topology& topology) {
  std::vector<AxisList<int>> grids = options.grids;
  if (!options.pencils.ranks.empty()) grids = {options.pencils.ranks};
  if (grids.empty()) grids = fullest_grids(extents, topology);
  for (const auto& grid : grids) geometry::check_process_grid(grid, extents.size(), topology.ranks);
  return grids;
}

std::vector<Protocol> all_protocols(Memory memory, bool spans_nodes) {
  std::vector<Protocol> protocols;
  for (const transport::Entry& entry : transport::table()) {
    const bool needs_gpu = entry.name == Transport::nvshmem || entry.name == Transport::nccl;
    if (needs_gpu && memory == Memory::host) continue;
    // As with `auto`, MPI comes first unless GPUs need the network.
    const bool leads = entry.name == Transport::mpi && (memory == Memory::host || !spans_nodes);
    protocols.insert(leads ? protocols.begin() : protocols.end(),
                     {{entry.name, Sync::signal}, {entry.name, Sync::barrier}});
  }
  return protocols;
}

std::vector<Protocol> open_protocols(const TuneOptions& options, const ContextOptions& fixed,
                                     bool spans_nodes) {
  std::vector<Protocol> protocols;
  for (Protocol protocol :
       options.protocols.empty() ? all_protocols(fixed.memory, spans_nodes) : options.protocols) {
    if (parse_transport(to_string(protocol.transport)) == Transport::automatic) {
      refuse("protocols has transport = auto, but each must name a transport");
    }
    if (fixed.transport.value_or(Transport::automatic) != Transport::automatic) {
      protocol.transport = *fixed.transport;
    }
    protocol.sync = fixed.sync.value_or(parse_sync(to_string(protocol.sync)));
    if (!has(protocols, protocol)) protocols.push_back(protocol);
  }
  return protocols;
}

std::vector<FftStrategy> open_strategies(const std::vector<Work>& work) {
  std::vector<FftStrategy> given;
  for (const Work& item : work) {
    const auto* fft = std::get_if<FftWork>(&item);
    if (fft != nullptr && fft->weight > 0) given.push_back(fft->options.strategy);
  }
  if (has(given, FftStrategy::automatic)) return {FftStrategy::fused, FftStrategy::staged};
  return {given.empty() ? FftStrategy::automatic : given.front()};
}

}  // namespace

bool Space::holds(const Candidate& candidate) const {
  return has(grids, candidate.ranks) && has(protocols, candidate.protocol) &&
         has(strategies, candidate.fft_strategy) &&
         candidate.chunk_bytes == fixed_chunk_bytes.value_or(candidate.chunk_bytes);
}

Space make_space(const Extents& extents, const std::vector<Work>& work, const TuneOptions& options,
                 const geometry::Topology& topology, bool spans_nodes) {
  const ContextOptions fixed = with_environment(options.context);
  return {open_grids(extents, options, topology), open_protocols(options, fixed, spans_nodes),
          open_strategies(work), fixed.chunk_bytes};
}

std::string name_of(const AxisList<int>& grid) { return fmt::format("{}", fmt::join(grid, "x")); }

std::string name_of(Protocol protocol) {
  return to_string(protocol.transport) + "/" + to_string(protocol.sync);
}

std::string name_of(FftStrategy strategy) {
  if (strategy == FftStrategy::automatic) return "auto";
  return strategy == FftStrategy::fused ? "fused" : "staged";
}

std::string name_of(Candidate::Outcome outcome) {
  if (outcome == Candidate::Outcome::timed) return "timed";
  return outcome == Candidate::Outcome::dropped ? "dropped" : "failed";
}

std::string name_of(const Candidate& candidate) {
  std::string name = "grid " + name_of(candidate.ranks) + ", " + name_of(candidate.protocol);
  if (candidate.chunk_bytes > 0) name += fmt::format(", chunks of {} bytes", candidate.chunk_bytes);
  if (candidate.fft_strategy != FftStrategy::automatic) {
    name += ", " + name_of(candidate.fft_strategy);
  }
  return name;
}

}  // namespace gridloom::tuning
