#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <gridloom/pencils.hpp>
#include <gridloom/plan.hpp>

#include "bench/backend.hpp"
#include "bench/case.hpp"
#include "bench/contender.hpp"

namespace gridloom::cli {

/// The most peers that any plan reaches by each route, and the most staging memory that any holds.
struct Routes {
  std::int64_t direct_peers = 0;
  std::int64_t network_peers = 0;
  std::int64_t staging_bytes = 0;

  void include(const PlanInfo& plan) {
    direct_peers = std::max<std::int64_t>(direct_peers, plan.direct_peers);
    network_peers = std::max<std::int64_t>(network_peers, plan.network_peers);
    staging_bytes = std::max(staging_bytes, plan.staging_bytes);
  }
};

/// A case, planned and ready to run on this rank. It must not outlive its backend.
struct Workload {
  std::vector<Contender> contenders;
  /// Collective. Runs one cycle of any contender but a copy limit, and throws at a wrong cell.
  std::function<void(const Contender&)> check;
  /// What one cycle delivers to this rank.
  std::int64_t bytes = 0;
  Routes routes;
  /// What a reader of the figures should know.
  std::vector<std::string> notes;
};

// All are collective.
Workload fft_workload(Backend& backend, const Pencils& pencils, const Case& which,
                      const Baselines& baselines);
Workload transpose_workload(Backend& backend, const Pencils& pencils, const Case& which,
                            const Baselines& baselines);
Workload halo_variant_workload(Backend& backend, const Layout& cells, const Case& which,
                               const Baselines& baselines);
Workload halo_workload(Backend& backend, const Pencils& pencils, const Case& which,
                       const Baselines& baselines);
Workload reduce_workload(Backend& backend, const Pencils& pencils, const Case& which,
                         const Baselines& baselines);

}  // namespace gridloom::cli
