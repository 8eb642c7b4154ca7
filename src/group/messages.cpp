#include "group/messages.hpp"

#include "group/pending_requests.hpp"
#include "group/progress.hpp"
#include "support/fail.hpp"

namespace gridloom::group {

void post(const Group& group, Tag tag, std::span<const std::byte> bytes,
          std::span<const int> ranks) noexcept {
  if (ranks.empty() || !mpi_is_running()) return;
  const auto kept = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  std::vector<MPI_Request> requests(ranks.size(), MPI_REQUEST_NULL);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    MPI_Isend(kept->data(), static_cast<int>(bytes.size()), MPI_BYTE, ranks[i], tag,
              communicator_of(group), &requests[i]);
  }
  keep_pending(std::move(requests), kept);
}

std::optional<int> poll(const Group& group, Tag tag, std::span<std::byte> bytes) {
  if (!mpi_is_running()) return std::nullopt;
  int found = 0;
  MPI_Status status;
  check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, communicator_of(group), &found, &status), "MPI_Iprobe");
  if (found == 0) return std::nullopt;
  check_mpi(MPI_Recv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, status.MPI_SOURCE, tag,
                     communicator_of(group), MPI_STATUS_IGNORE),
            "MPI_Recv");
  return status.MPI_SOURCE;
}

Messages::~Messages() {
  if (!requests_.empty()) group_.hold_until_freed(memory_);
}

void Messages::send(int peer, std::span<const std::byte> bytes) {
  peers_.push_back(peer);
  check_mpi(MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, peer, message_tag,
                      communicator_of(group_), &requests_.emplace_back()),
            "MPI_Isend");
}

void Messages::receive(int peer, std::span<std::byte> bytes) {
  peers_.push_back(peer);
  check_mpi(MPI_Irecv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, peer, message_tag,
                      communicator_of(group_), &requests_.emplace_back()),
            "MPI_Irecv");
}

void Messages::wait() {
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    const auto is_complete = [&] {
      int flag = 0;
      check_mpi(MPI_Test(&requests_[i], &flag, MPI_STATUS_IGNORE), "MPI_Test");
      return flag != 0;
    };
    if (wait_until(is_complete, group_.timeout())) continue;
    fail(ErrorKind::timeout, "it waited {} s for rank {} (GRIDLOOM_TIMEOUT sets the limit)",
         group_.timeout(), peers_[i]);
  }
  requests_.clear();
  peers_.clear();
}

}  // namespace gridloom::group
