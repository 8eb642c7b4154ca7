#include "group/orphans.hpp"

#include <mutex>
#include <utility>

#include "group/group.hpp"

namespace gridloom::group {

void orphan(std::vector<MPI_Request> requests, std::shared_ptr<const void> memory) noexcept {
  struct Orphan {
    std::vector<MPI_Request> requests;
    std::shared_ptr<const void> memory;
  };
  static std::mutex mutex;
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a few bytes, once.
  static auto* const orphans = new std::vector<Orphan>;  // MPI may use them until the very end.
  if (!mpi_is_running()) return;

  const std::lock_guard lock(mutex);
  orphans->push_back({std::move(requests), std::move(memory)});
  for (Orphan& each : *orphans) {
    int done = 0;
    MPI_Testall(static_cast<int>(each.requests.size()), each.requests.data(), &done,
                MPI_STATUSES_IGNORE);
    if (done != 0) each.requests.clear();
  }
  std::erase_if(*orphans, [](const Orphan& each) { return each.requests.empty(); });
}

}  // namespace gridloom::group
