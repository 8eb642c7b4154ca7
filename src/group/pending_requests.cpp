#include "group/pending_requests.hpp"

#include <mutex>
#include <utility>

#include "group/group.hpp"

namespace gridloom::group {

void keep_pending(std::vector<MPI_Request> requests, std::shared_ptr<const void> memory) noexcept {
  struct Pending {
    std::vector<MPI_Request> requests;
    std::shared_ptr<const void> memory;
  };
  static std::mutex mutex;
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a few bytes, once.
  static auto* const pending = new std::vector<Pending>;  // MPI may use them until the very end.
  if (!mpi_is_running()) return;

  const std::lock_guard lock(mutex);
  pending->push_back({std::move(requests), std::move(memory)});
  for (Pending& each : *pending) {
    int done = 0;
    MPI_Testall(static_cast<int>(each.requests.size()), each.requests.data(), &done,
                MPI_STATUSES_IGNORE);
    if (done != 0) each.requests.clear();
  }
  std::erase_if(*pending, [](const Pending& each) { return each.requests.empty(); });
}

void keep_abandoned(std::shared_ptr<const void> memory) {
  static std::mutex mutex;
  static auto* const abandoned = new std::vector<std::shared_ptr<const void>>;
  const std::lock_guard lock(mutex);
  abandoned->push_back(std::move(memory));
}

}  // namespace gridloom::group
