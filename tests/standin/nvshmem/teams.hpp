#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "standin/nvshmem/job.hpp"

namespace gridloom::standin::nvshmem {

/// The teams that this rank is in. A team's handle is the same on all its members.
class Teams {
 public:
  static constexpr int world = 0;

  explicit Teams(const Job& job);

  /// Waits for all members, and returns the bitwise or of their values. Dies if they differ in
  /// `call` or `argument`, or if this rank is already meeting that team.
  std::uint64_t meet(int team, const char* call, std::uint64_t argument = 0,
                     std::uint64_t value = 0);

  /// Collective. Lays `parent` out in rows of `width`, and returns this rank's row and column.
  std::pair<int, int> split(int parent, int width);
  /// Collective.
  void destroy(int team);

  /// Dies unless the team exists.
  std::vector<int> members_of(int team, const char* call) const;
  /// A bit for each handle in use.
  std::uint64_t handles() const;

 private:
  const Job& job_;
  const int capacity_;
  mutable std::mutex mutex_;
  std::array<std::vector<int>, max_teams> members_;
  std::array<std::atomic<bool>, max_teams> meeting_{};
};

}  // namespace gridloom::standin::nvshmem
