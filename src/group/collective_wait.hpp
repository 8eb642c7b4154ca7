#pragma once

#include "group/exit_notices.hpp"
#include "group/progress.hpp"

namespace gridloom::group {

/// What a rank does while it waits in one collective call: it finds out who is missing.
class CollectiveWait {
 public:
  /// `exit_notices` is null while the group is still being made.
  CollectiveWait(int rank, double timeout, ExitNotices* exit_notices)
      : rank_(rank), timeout_(timeout), exit_notices_(exit_notices) {}

  /// For each fruitless poll. Throws if a rank has left, and now and then says that a wait without
  /// a limit goes on.
  void keep_waiting();
  [[noreturn]] void time_out();

 private:
  int rank_;
  double timeout_;
  ExitNotices* exit_notices_;
  IdleTimer timer_;
  Reminder reminder_;
};

}  // namespace gridloom::group
