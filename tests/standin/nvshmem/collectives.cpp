// NVSHMEM's collective calls. Those on the host are barriers of their team too, and allocation is
// one of the world, so they must not overlap that team's barrier on a stream.
#include <bit>
#include <tuple>

#include "standin/hooks.hpp"
#include "standin/nvshmem/state.hpp"
#include "transport/nvshmem/headers.hpp"

using namespace gridloom::standin;
using namespace gridloom::standin::nvshmem;

static_assert(NVSHMEM_TEAM_WORLD == Teams::world);

void* nvshmem_align(std::size_t alignment, std::size_t bytes) {
  State& self = enter(__func__);
  if (!std::has_single_bit(alignment)) die("{}: the alignment is {}", __func__, alignment);
  self.teams.meet(Teams::world, __func__, bytes);
  void* start = self.heap.allocate(alignment, bytes);
  // No rank writes to a peer before that peer has its memory.
  self.teams.meet(Teams::world, __func__, alignment);
  return start;
}

void nvshmem_free(void* start) {
  State& self = enter(__func__);
  if (start == nullptr) return;
  self.network.deliver_all();
  self.teams.meet(Teams::world, __func__, self.heap.offset_of(start));
  self.job.flush();
  self.heap.release(static_cast<std::byte*>(start));
}

int nvshmem_team_split_2d(nvshmem_team_t parent, int width, const nvshmem_team_config_t* /*config*/,
                          long /*mask*/, nvshmem_team_t* row,
                          const nvshmem_team_config_t* /*config*/, long /*mask*/,
                          nvshmem_team_t* column) {
  State& self = enter(__func__);
  self.job.require_concurrency(__func__);
  std::tie(*row, *column) = self.teams.split(parent, width);
  return 0;
}

void nvshmem_team_destroy(nvshmem_team_t team) {
  State& self = enter(__func__);
  if (team != NVSHMEM_TEAM_INVALID) self.teams.destroy(team);
}

int nvshmemx_barrier_on_stream(nvshmem_team_t team, cudaStream_t stream) {
  State& self = enter(__func__);
  self.job.require_concurrency(__func__);
  const char* const call = __func__;
  gridloom_standin_enqueue(stream, [&self, team, call, promises = Promises::now()] {
    self.network.quiet();
    self.teams.meet(team, call);
    if (promises.flushes) self.job.flush();
  });
  return 0;
}
