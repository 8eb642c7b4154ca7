#include "group/exit_notices.hpp"

#include <exception>
#include <utility>

#include "group/group.hpp"

namespace gridloom::group {
namespace {

constexpr std::size_t departure_words = 3;

bool are_done(std::vector<MPI_Request>& requests) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  return done != 0;
}

}  // namespace

ExitNotices::ExitNotices(MPI_Comm comm, int context_rank)
    : comm_(comm), own_{.rank = context_rank} {
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  for (std::int64_t step = 1; step < size_; step *= 2) {
    listeners_.insert(static_cast<int>((rank_ + step) % size_));
    listeners_.insert(static_cast<int>((rank_ - step + size_) % size_));
  }
}

bool ExitNotices::is_open() const { return comm_ != MPI_COMM_NULL && mpi_is_running(); }

void ExitNotices::read(const Message& message) {
  const std::vector<std::int64_t>& words = message.words;
  if (words.size() < departure_words) {
    neighbour_waits_after_ = words[0];
    return;
  }
  ExitNotice& notice = heard_[message.sender];
  notice.departure = {static_cast<Departure::Cause>(words[0]), static_cast<int>(words[1]),
                      words[2]};
  for (std::size_t i = departure_words; i < words.size(); i += 2) {
    notice.completed[words[i]] = words[i + 1];
  }
}

void ExitNotices::listen() noexcept try {
  if (!is_open()) return;
  MPI_Status status;
  for (int found = 0;
       MPI_Iprobe(MPI_ANY_SOURCE, exit_tag, comm_, &found, &status) == MPI_SUCCESS && found != 0;) {
    int count = 0;
    MPI_Get_count(&status, MPI_INT64_T, &count);
    // A long message moves only while its sender is in MPI, so this must not wait for it.
    Message& message = incoming_.emplace_back(
        Message{std::vector<std::int64_t>(count), {MPI_REQUEST_NULL}, status.MPI_SOURCE});
    check_mpi(MPI_Irecv(message.words.data(), count, MPI_INT64_T, message.sender, exit_tag, comm_,
                        message.requests.data()),
              "MPI_Irecv");
  }
  incoming_.remove_if([&](Message& message) {
    if (!are_done(message.requests)) return false;
    read(message);
    return true;
  });
} catch (const std::exception&) {  // The wait then lasts until its timeout.
}

std::optional<Departure> ExitNotices::missing() const {
  for (const auto& [sender, notice] : heard_) {
    if (notice.departure.collectives <= own_.collectives) return notice.departure;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ExitNotices::calls_of(int rank, std::uint64_t plan) const {
  const auto notice = heard_.find(rank);
  if (notice == heard_.end() || !notice->second.completed.contains(plan)) return std::nullopt;
  return notice->second.completed.at(plan);
}

void ExitNotices::send(std::vector<std::int64_t> words, const std::set<int>& ranks) {
  if (!is_open()) return;
  Message& message = outgoing_.emplace_back(Message{std::move(words), {}});
  for (const int rank : ranks) {
    MPI_Isend(message.words.data(), static_cast<int>(message.words.size()), MPI_INT64_T, rank,
              exit_tag, comm_, &message.requests.emplace_back(MPI_REQUEST_NULL));
  }
}

void ExitNotices::send_exit_notice(const PlanCalls& plans) {
  std::vector<std::int64_t> words{own_.cause, own_.rank, own_.collectives};
  for (const auto& [plan, calls] : plans.completed) {
    words.push_back(static_cast<std::int64_t>(plan));
    words.push_back(static_cast<std::int64_t>(calls));
  }
  listeners_.insert(plans.peers.begin(), plans.peers.end());
  send(std::move(words), listeners_);
}

void ExitNotices::say_waiting() noexcept try {
  if (size_ == 1 || std::exchange(waits_after_, own_.collectives) == own_.collectives) return;
  is_sent();
  send({own_.collectives}, {(rank_ + 1) % size_});
} catch (const std::exception&) {  // A message may then name this rank wrongly.
}

// A part of a context may number its ranks differently, but its collectives never wait long.
std::optional<int> ExitNotices::silent_neighbour() const {
  if (neighbour_waits_after_ == own_.collectives || rank_ != own_.rank) return std::nullopt;
  return (rank_ + size_ - 1) % size_;
}

// Ranks that time out together should each say so, so that is passed on only on leaving.
void ExitNotices::give_up(const Departure& departure) noexcept try {
  const bool is_own_timeout =
      departure.cause == Departure::timed_out && departure.rank == own_.rank;
  own_ = departure;
  is_sound_ = false;
  if (!is_own_timeout) send_exit_notice({});
} catch (const std::exception&) {  // Peers then wait until their timeouts.
}

void ExitNotices::leave() noexcept try {
  if (std::exchange(has_left_, true)) return;
  const auto ask_plans = std::exchange(ask_plans_, nullptr);
  send_exit_notice(ask_plans ? ask_plans() : PlanCalls{});
} catch (const std::exception&) {  // The same.
}

bool ExitNotices::is_sent() noexcept {
  outgoing_.remove_if([](Message& message) { return are_done(message.requests); });
  return outgoing_.empty();
}

bool ExitNotices::is_over() noexcept {
  listen();
  return is_sent() && incoming_.empty() && heard_.size() == listeners_.size();
}

}  // namespace gridloom::group
