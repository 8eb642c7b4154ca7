// What the stand-in NVSHMEM tells tests about this rank. They look these up with GRIDLOOM_SYMBOL.
#pragma once

#include <cstdint>

extern "C" {

/// How often the program has called the NVSHMEM function `name`. A graph's replays do not count.
/// "ncclCommInitRank" counts the starts at which NVSHMEM would have opened NCCL.
std::int64_t gridloom_standin_nvshmem_calls(const char* name);

/// The teams that were split off and not yet destroyed.
int gridloom_standin_nvshmem_live_teams();
int gridloom_standin_nvshmem_live_allocations();
}
