// The candidates that the caller's options leave open.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridloom/tune.hpp>

#include "geometry/process_grid.hpp"

namespace gridloom::tuning {

/// No list is empty, and each opens with its likeliest value.
struct Space {
  std::vector<AxisList<int>> grids;
  std::vector<Protocol> protocols;
  std::vector<FftStrategy> strategies;
  std::optional<std::int64_t> fixed_chunk_bytes;

  [[nodiscard]] bool holds(const Candidate& candidate) const;
};

/// Refuses options that are wrong. `spans_nodes` says whether any two ranks need the network route.
Space make_space(const Extents& extents, const std::vector<Work>& work, const TuneOptions& options,
                 const geometry::Topology& topology, bool spans_nodes);

/// As "2x3".
std::string name_of(const AxisList<int>& grid);
/// As "mpi/signal".
std::string name_of(Protocol protocol);
std::string name_of(FftStrategy strategy);
std::string name_of(Candidate::Outcome outcome);
/// Its settings.
std::string name_of(const Candidate& candidate);

}  // namespace gridloom::tuning
