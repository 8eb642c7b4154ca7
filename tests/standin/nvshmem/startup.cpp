// NVSHMEM's initialisation and queries, and the counters for tests.
#include <bit>
#include <cstring>
#include <string>

#include "standin/hooks.hpp"
#include "standin/nvshmem/counters.hpp"
#include "standin/nvshmem/state.hpp"
#include "transport/nvshmem/headers.hpp"

namespace gridloom::standin::nvshmem {
namespace {

State* state = nullptr;
std::mutex calls_mutex;
std::map<std::string, std::int64_t> calls;

void count(const char* call) {
  const std::lock_guard lock(calls_mutex);
  ++calls[call];
}

/// NVSHMEM's structures carry their size in the low half of their version.
template <class Structure>
void require_initialiser(const char* call, const Structure& structure) {
  if ((structure.version & 0xffff) == sizeof structure) return;
  die("{}: a structure was not set up with its initialiser macro", call);
}

}  // namespace

State& enter(const char* call) {
  count(call);
  if (state == nullptr) die("{}: NVSHMEM is not initialised", call);
  return *state;
}

}  // namespace gridloom::standin::nvshmem

using namespace gridloom::standin;
using namespace gridloom::standin::nvshmem;

void nvshmemx_vendor_get_version_info(int* major, int* minor, int* patch) {
  count(__func__);
  *major = NVSHMEM_VENDOR_MAJOR_VERSION;
  *minor = NVSHMEM_VENDOR_MINOR_VERSION;
  *patch = NVSHMEM_VENDOR_PATCH_VERSION;
  const char* text = std::getenv("GRIDLOOM_STANDIN_NVSHMEM_VERSION");
  if (text != nullptr && std::sscanf(text, "%d.%d.%d", major, minor, patch) != 3) {
    die("GRIDLOOM_STANDIN_NVSHMEM_VERSION={} is not a version such as 3.2.5", text);
  }
}

// All ranks share the one stand-in GPU.
int nvshmemx_init_status() {
  count(__func__);
  if (state == nullptr) return NVSHMEM_STATUS_NOT_INITIALIZED;
  if (state->job.ranks == 1) return NVSHMEM_STATUS_IS_INITIALIZED;
  return state->job.limited ? NVSHMEM_STATUS_LIMITED_MPG : NVSHMEM_STATUS_FULL_MPG;
}

int nvshmemx_get_uniqueid(nvshmemx_uniqueid_t* id) {
  count(__func__);
  require_initialiser(__func__, *id);
  const Ticket ticket = issue_ticket();
  std::memcpy(id->internal, &ticket, sizeof ticket);
  return 0;
}

int nvshmemx_set_attr_uniqueid_args(const int rank, const int ranks, const nvshmemx_uniqueid_t* id,
                                    nvshmemx_init_attr_t* attributes) {
  count(__func__);
  nvshmemx_uniqueid_args_t& arguments = attributes->args.uid_args;
  arguments.id = const_cast<nvshmemx_uniqueid_t*>(id);
  arguments.myrank = rank;
  arguments.nranks = ranks;
  return 0;
}

// As in NVSHMEM, a second call succeeds and keeps the first one's ranks.
int nvshmemx_hostlib_init_attr(unsigned int flags, nvshmemx_init_attr_t* attributes) {
  count(__func__);
  if (state != nullptr) return 0;
  if (flags != NVSHMEMX_INIT_WITH_UNIQUEID) die("{}: it only starts from a unique id", __func__);
  require_initialiser(__func__, *attributes);
  const nvshmemx_uniqueid_args_t& arguments = attributes->args.uid_args;
  if (arguments.id == nullptr) die("{}: the attributes have no unique id", __func__);

  Ticket ticket{};
  std::memcpy(&ticket, arguments.id->internal, sizeof ticket);
  state = new State{Job(ticket, arguments.myrank, arguments.nranks)};
  gridloom_standin_on_flush([] { state->job.flush(); });
  if (setting("NVSHMEM_DISABLE_NCCL", 0) == 0) count("ncclCommInitRank");
  state->teams.meet(Teams::world, __func__, arguments.nranks);
  return 0;
}

int nvshmem_my_pe() { return enter(__func__).job.rank; }
int nvshmem_n_pes() { return enter(__func__).job.ranks; }

void* nvshmem_ptr(const void* mine, int peer) {
  const State& self = enter(__func__);
  self.job.require_rank(__func__, peer);
  return self.job.maps(peer) && self.heap.holds(mine, 1) ? self.heap.on(peer, mine) : nullptr;
}

std::int64_t gridloom_standin_nvshmem_calls(const char* name) {
  const std::lock_guard lock(calls_mutex);
  return calls[name];
}

int gridloom_standin_nvshmem_live_teams() {
  return state != nullptr ? std::popcount(state->teams.handles()) - 1 : 0;
}

int gridloom_standin_nvshmem_live_allocations() {
  return state != nullptr ? state->heap.live_allocations() : 0;
}
