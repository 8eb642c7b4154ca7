// Puts the autotuning options to Gridloom's tuner.
#pragma once

#include <vector>

#include <gridloom/tune.hpp>

#include "backends.hpp"
#include "team.hpp"

namespace gridloom::cudecomp {

/// The backends that compete for one operation, and the work that decides between them.
struct Contest {
  std::vector<Backend> backends;
  std::vector<Work> work;
};

/// What the program has left open. What it has fixed has a single candidate.
struct Search {
  std::vector<AxisList<int>> grids;
  Contest first;  ///< It also picks the grid.
  Contest second;
  bool halos_first = false;
  TuneOptions trials;
};

/// Refuses options, backends and environment variables that are wrong. Not collective.
Search prepare_search(const Config& config, const AutotuneOptions& options, int ranks);

/// Collective. `config`, with the winning grid and backends.
Config tuned(Team& team, Config config, const Search& search);

}  // namespace gridloom::cudecomp
