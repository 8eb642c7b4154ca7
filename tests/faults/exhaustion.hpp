#pragma once

#include <optional>
#include <utility>

#include "faults/scarcity.hpp"
#include "support/team.hpp"

namespace gridloom::testing {

/// Collective. Calls `construct` again and again, while rank 1's requests for memory fail from the
/// first on, then from the second on, and so on. Each time all ranks must get the error. Returns
/// the first result for which memory did not run out.
template <class Construct>
auto despite_each_shortage(const Team& team, const Construct& construct) {
  for (int request = 1;; ++request) {
    std::optional<decltype(construct())> made;
    scarcity = {.requests_left = team.rank() == 1 ? request : 0, .lasts = true};
    const ::testing::AssertionResult refused =
        raises(ErrorKind::out_of_memory, {"rank 1"}, [&] { made.emplace(construct()); });
    const bool ran_out = !team.all(!std::exchange(scarcity, {}).has_run_out);
    if (!ran_out) {
      EXPECT_GT(request, 1) << "nothing was allocated";
      return std::move(made.value());
    }
    EXPECT_TRUE(refused) << "at request " << request;
  }
}

}  // namespace gridloom::testing
