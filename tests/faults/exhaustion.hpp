#pragma once

#include "faults/scarcity.hpp"
#include "support/team.hpp"

namespace gridloom::testing {

/// Collective. Calls `construct` again and again, while rank 1's first request for memory fails,
/// then its second, and so on. Each time all ranks must get the error. Returns the first result for
/// which memory did not run out.
template <class Construct>
auto despite_each_shortage(const Team& team, const Construct& construct) {
  for (int request = 1;; ++request) {
    std::optional<decltype(construct())> made;
    scarcity.requests_left = team.rank() == 1 ? request : 0;
    const ::testing::AssertionResult refused =
        raises(ErrorKind::out_of_memory, {"rank 1"}, [&] { made.emplace(construct()); });
    const bool ran_out = !team.all(team.rank() != 1 || scarcity.requests_left > 0);
    scarcity.requests_left = 0;
    if (!ran_out) {
      EXPECT_GT(request, 1) << "nothing was allocated";
      return std::move(made.value());
    }
    EXPECT_TRUE(refused) << "at request " << request;
  }
}

}  // namespace gridloom::testing
