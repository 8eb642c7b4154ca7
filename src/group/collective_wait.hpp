#pragma once

#include "group/farewells.hpp"
#include "group/progress.hpp"

namespace gridloom::group {

/// What a rank does while it waits in one collective call: it finds out who is missing.
class CollectiveWait {
 public:
  /// `farewells` is null while the group is still being made.
  CollectiveWait(int rank, double timeout, Farewells* farewells)
      : rank_(rank), timeout_(timeout), farewells_(farewells) {}

  /// For each fruitless poll. Throws if a rank has left, and now and then says that a wait without
  /// a limit goes on.
  void keep_waiting();
  [[noreturn]] void time_out();

 private:
  int rank_;
  double timeout_;
  Farewells* farewells_;
  Patience patience_;
  Reminder reminder_;
};

}  // namespace gridloom::group
