#pragma once

#include "standin/nvshmem/heap.hpp"
#include "standin/nvshmem/job.hpp"
#include "standin/nvshmem/network.hpp"
#include "standin/nvshmem/teams.hpp"

namespace gridloom::standin::nvshmem {

/// An initialised rank. It lasts as long as the process.
struct State {
  Job job;
  Heap heap{job};
  Teams teams{job};
  Network network{job.rank};
};

/// Counts a call of the function `call`, and dies if it comes before initialisation.
State& enter(const char* call);

}  // namespace gridloom::standin::nvshmem
