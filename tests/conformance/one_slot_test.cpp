// Where two slots for each peer would pass the budget, a transport in stream order has one.
#include "geometry/slots.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

TEST_ON(all_ranks, OneSlot, CarriesThreeRounds) {
  const Transport transport = configuration().transport;
  if ((transport != Transport::nvshmem && transport != Transport::nccl) || team.size() < 4) {
    GTEST_SKIP() << "needs NVSHMEM or NCCL, on four ranks or more";
  }
  const std::int64_t peers = team.size() - 1;
  const std::int64_t chunk = geometry::staging_budget / (4 * peers) + 4096;
  const Context context = team.context({.ranks_per_node = 1, .chunk_bytes = chunk});
  // Rank 0 has it all. Then rank 1 has all but one cell for each other rank.
  const std::int64_t cells = 5 * chunk / 2 / 8;
  const std::int64_t rank = team.rank();
  const Layout from(context, {cells}, {{0}, {rank == 0 ? cells : 0}});
  const std::int64_t first = rank == 1 ? peers : rank - (rank > 0 ? 1 : 0);
  const Layout to(context, {cells}, {{first}, {rank == 1 ? cells : first + 1}});
  Trial trial = Trial::transpose(context, from, to);
  EXPECT_LT(trial.plan().info().staging_bytes, 3 * peers * chunk);
  trial.exercise();
}

}  // namespace
}  // namespace gridloom::testing
