#include "group/exit_notices.hpp"

#include <exception>
#include <utility>

namespace gridloom::group {
namespace {

constexpr std::size_t departure_words = 3;

}  // namespace

ExitNotices::ExitNotices(std::shared_ptr<Communicator> comm, int context_rank)
    : comm_(std::move(comm)),
      rank_(comm_->rank()),
      size_(comm_->size()),
      own_{.rank = context_rank} {
  for (std::int64_t step = 1; step < size_; step *= 2) {
    listeners_.insert(static_cast<int>((rank_ + step) % size_));
    listeners_.insert(static_cast<int>((rank_ - step + size_) % size_));
  }
}

bool ExitNotices::is_open() const { return comm_ && comm_->is_open(); }

void ExitNotices::read(const Message& message) {
  const std::vector<std::int64_t>& words = message.words;
  if (words.size() < departure_words) {
    neighbours_wait_ = {words[0], words[1]};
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
  while (const auto found = comm_->probe(exit_tag)) {
    // A long message moves only while its sender is in the library, so this must not wait for it.
    std::list<Message> next(1);  // It joins the others only once its receive has started.
    Message& message = next.front();
    message.words.resize(found->bytes / sizeof(std::int64_t));
    message.sender = found->sender;
    message.requests.emplace_back();
    message.requests.back() =
        comm_->receive(message.sender, exit_tag, std::as_writable_bytes(std::span(message.words)));
    incoming_.splice(incoming_.end(), next);
  }
  incoming_.remove_if([&](Message& message) {
    if (!are_complete(message.requests)) return false;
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
    message.requests.push_back(
        comm_->send(rank, exit_tag, std::as_bytes(std::span(message.words))));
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

void ExitNotices::count_collective() noexcept {
  if (own_wait_.absentee != Wait::over) tell_next_rank({own_.collectives, Wait::over});
  ++own_.collectives;
}

void ExitNotices::say_waiting(std::optional<int> absentee) noexcept {
  tell_next_rank({own_.collectives, absentee.value_or(Wait::unknown)});
}

void ExitNotices::tell_next_rank(const Wait& wait) noexcept try {
  if (size_ == 1 || std::exchange(own_wait_, wait) == wait) return;
  is_sent();
  send({wait.collectives, wait.absentee}, {(rank_ + 1) % size_});
} catch (const std::exception&) {  // A message may then name this rank wrongly.
}

// A swap does not wait for all, so ranks can wait for the same one in different collectives.
// A part of a context may number its ranks differently, but its collectives never wait long.
std::optional<int> ExitNotices::silent_neighbour() const {
  const bool has_come =
      neighbours_wait_.absentee != Wait::over || neighbours_wait_.collectives >= own_.collectives;
  if (has_come || rank_ != own_.rank) return std::nullopt;
  return (rank_ + size_ - 1) % size_;
}

std::optional<int> ExitNotices::absentee() const {
  const int named = silent_neighbour().value_or(neighbours_wait_.absentee);
  if (named < 0 || named == rank_) return std::nullopt;
  return named;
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

bool ExitNotices::is_sent() noexcept try {
  outgoing_.remove_if([](const Message& message) { return are_complete(message.requests); });
  return outgoing_.empty();
} catch (const std::exception&) {
  return false;
}

bool ExitNotices::is_over() noexcept {
  listen();
  return is_sent() && incoming_.empty() && heard_.size() == listeners_.size();
}

}  // namespace gridloom::group
