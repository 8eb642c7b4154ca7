// For tests in which one rank is at fault.
#pragma once

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <string>

#include "device/runtime.hpp"
#include "support/bootstrap.hpp"
#include "support/gpu.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {

inline constexpr int culprit = 2;
inline constexpr const char* culprit_name = "rank 2";

/// Collective. Keeps fields alive until nothing on any rank can touch them.
inline void settle(const Team& team) {
  team.barrier();
  if (on_device()) device::synchronize_device();
  team.barrier();
}

/// Short, but long enough for the constructors on a busy machine.
inline double short_timeout() { return on_device() && !gpu::is_stand_in() ? 1.5 : 0.75; }

inline Trial all_to_all(const Context& context, const Storage& storage = {}) {
  const Slabs slabs(context, {9, 12, 5});
  return Trial::transpose(context, slabs.across(0), slabs.across(1), storage);
}

inline constexpr const char* ends_the_job =
    "ranks wait in the vendor's code here, which names no rank";

/// Collective. Whether this run's plans have waits that nothing can release. A refusal still
/// reaches the peers then, if all ranks make the same calls with the same number of fields.
inline bool waits_in_vendor_code(const Team& team) {
  const Trial trial = all_to_all(team.context());
  const ContextOptions& options = trial.context().options();
  if (team.all(trial.plan().info().network_peers == 0)) return false;
  return options.transport == Transport::nccl ||
         (options.transport == Transport::nvshmem && options.sync == Sync::barrier);
}

inline constexpr const char* needs_one_host = "needs all ranks on one host";

/// Collective.
inline bool is_on_one_host(const Team& team) { return bootstrap_over(team.comm()).one_host; }

/// Collective.
inline int process_of_culprit(const Team& team) {
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, culprit, team.comm());
  return process;
}

/// Waits until `process` has stopped, and lets it go on.
inline void resume(int process) {
  const std::string status = "/proc/" + std::to_string(process) + "/stat";
  for (std::string state, skipped; state != "T"; sleep_for(0.001)) {
    std::ifstream(status) >> skipped >> skipped >> state;
  }
  kill(process, SIGCONT);
}

}  // namespace gridloom::testing
