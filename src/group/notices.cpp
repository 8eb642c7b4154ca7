#include "group/notices.hpp"

#include "group/pending_requests.hpp"

namespace gridloom::group {

void Notices::send(const Notice& notice, std::span<const int> ranks) const noexcept {
  if (ranks.empty() || !mpi_is_running()) return;
  const auto kept = std::make_shared<Notice>(notice);
  std::vector<MPI_Request> requests(ranks.size(), MPI_REQUEST_NULL);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    MPI_Isend(kept.get(), sizeof(Notice), MPI_BYTE, ranks[i], notice_tag, group_.comm(),
              &requests[i]);
  }
  keep_pending(std::move(requests), kept);
}

void Notices::poll() {
  while (mpi_is_running()) {
    int found = 0;
    MPI_Status status;
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, notice_tag, group_.comm(), &found, &status), "MPI_Iprobe");
    if (found == 0) return;
    Notice notice;
    check_mpi(MPI_Recv(&notice, sizeof(Notice), MPI_BYTE, status.MPI_SOURCE, notice_tag,
                       group_.comm(), MPI_STATUS_IGNORE),
              "MPI_Recv");
    const std::pair key(notice.plan, status.MPI_SOURCE);
    if (notice.call == passing) received_.erase(key);
    received_.try_emplace(key, Received{notice, std::chrono::steady_clock::now()});
  }
}

const Notices::Received* Notices::from(int rank, std::uint64_t plan) const {
  const auto found = received_.find({plan, rank});
  return found == received_.end() ? nullptr : &found->second;
}

void Notices::forget(std::uint64_t plan) {
  received_.erase(received_.lower_bound({plan, 0}), received_.lower_bound({plan + 1, 0}));
}

}  // namespace gridloom::group
