// The memory and teams that this process holds in NVSHMEM. Giving them back is collective, and they
// may outlive the context that took them, so they are kept here until all ranks have let go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/stream_order.hpp"
#include "group/group.hpp"

namespace gridloom::transport::nvshmem {

/// Some ranks, and the barrier between them, at which its users take turns.
class Team {
 public:
  explicit Team(int handle) : handle_(handle) {}

  [[nodiscard]] int handle() const { return handle_; }

  /// Enqueues a barrier, which also completes the members' puts.
  void barrier(Stream stream);

 private:
  int handle_;
  device::StreamOrder order_;
};

// All are collective, over the ranks that NVSHMEM serves.

/// Zeroed, and of the same size on all ranks.
std::shared_ptr<std::byte> allocate(group::Group& world, std::int64_t bytes, int ranks_per_gpu,
                                    const std::string& subject);

/// The team of all ranks.
std::shared_ptr<Team> whole_team();

/// The smallest row or column of a grid of ranks that holds every rank together with its `peers`.
/// Plans share teams, and when teams run short they get the whole one, which is always correct.
std::shared_ptr<Team> team_for(group::Group& world, const std::vector<int>& peers);

/// Gives back what all ranks have dropped.
void collect(group::Group& world);

}  // namespace gridloom::transport::nvshmem
