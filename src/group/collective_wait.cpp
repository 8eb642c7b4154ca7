#include "group/collective_wait.hpp"

#include <string>

#include "support/fail.hpp"

namespace gridloom::group {
namespace {

Error explain(const Departure& departure, int rank) {
  const auto error = [&](ErrorKind kind, const char* deed) {
    return Error(kind, fmt::format("rank {} waited for the other ranks to make a collective call, "
                                   "but rank {} {}",
                                   rank, departure.rank, deed));
  };
  switch (departure.cause) {
    case Departure::timed_out:
      return error(ErrorKind::timeout, "had already timed out");
    case Departure::interrupted:
      return error(ErrorKind::peer_failed, "gave up; its own error says why");
    default:
      return error(ErrorKind::peer_failed, has_left);
  }
}

}  // namespace

void CollectiveWait::keep_waiting() {
  const double idle = timer_.idle_seconds();
  if (idle < seconds_before_suspicion) return;
  const bool is_due = timeout_ == 0 && reminder_.is_due(idle);
  const auto remind_of = [&](const std::string& awaited) {
    remind(fmt::format("rank {}", rank_), idle, awaited + " to make a collective call");
  };
  if (exit_notices_ == nullptr) {
    if (is_due) remind_of("the other ranks");
    return;
  }

  exit_notices_->listen();
  if (const auto missing = exit_notices_->missing()) {
    exit_notices_->give_up(*missing);
    throw explain(*missing, rank_);
  }
  const double named_after = timeout_ > 0 ? timeout_ : Reminder::first_seconds.load();
  if (idle > named_after / 8) {
    // A name goes round the ranks only once all that came in time have said that they wait.
    const bool names = timeout_ > 0 && idle > timeout_ / 4;
    exit_notices_->say_waiting(names ? exit_notices_->absentee() : std::nullopt);
  }
  if (const auto late = exit_notices_->silent_neighbour(); late && is_due) {
    remind_of(fmt::format("rank {}", *late));
  }
}

void CollectiveWait::time_out() {
  const auto late = exit_notices_ != nullptr ? exit_notices_->absentee() : std::nullopt;
  if (exit_notices_ != nullptr) exit_notices_->give_up(Departure::timed_out);
  fail(ErrorKind::timeout,
       "rank {} waited {} s for the other ranks to make a collective call{}; all ranks must "
       "make the same ones in the same order (GRIDLOOM_TIMEOUT sets the limit)",
       rank_, timeout_, late ? fmt::format(", and rank {} did not come", *late) : "");
}

}  // namespace gridloom::group
