// The program starts NVSHMEM and uses it, and the library lives beside that.
#include "support/streams.hpp"
#include "transport/nvshmem/api.hpp"

namespace gridloom::testing {
namespace {

using transport::nvshmem::api;

void start_nvshmem(const Team& team) {
  nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
  if (team.rank() == 0) api().get_unique_id(&id);
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, team.comm());
  nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
  api().set_unique_id(team.rank(), team.size(), &id, &attributes);
  EXPECT_EQ(api().init(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes), 0);
}

TEST_ON(all_ranks, Guest, RunsOnTheProgramsNvshmem) {
  if (!on_nvshmem()) GTEST_SKIP() << "needs GRIDLOOM_TRANSPORT=nvshmem";
  if (api().is_initialized()) GTEST_SKIP() << "must be the first test of its run";
  start_nvshmem(team);
  auto* const own = static_cast<std::byte*>(api().align(256, 2 * sizeof(int)));
  const int mine = team.rank();
  transfer(Memory::device, own, reinterpret_cast<const std::byte*>(&mine), sizeof mine);

  for (const Sync sync : {Sync::signal, Sync::barrier}) {
    Context context = team.context({.sync = sync, .ranks_per_node = 2});
    const Slabs slabs(context, {13, 17, 5});
    Trial::transpose(context, slabs.across(0), slabs.across(1)).exercise();
    context.close();
  }

  // The program's memory is as it was, and its NVSHMEM still works.
  api().put(own + sizeof mine, own, sizeof mine, (mine + 1) % team.size(), nullptr);
  api().barrier(NVSHMEM_TEAM_WORLD, nullptr);
  device::synchronize({});
  int received = -1;
  transfer(Memory::device, reinterpret_cast<std::byte*>(&received), own + sizeof mine, sizeof mine);
  EXPECT_EQ(received, (mine + team.size() - 1) % team.size());
  api().free(own);
}

}  // namespace
}  // namespace gridloom::testing
