// The little of MPI that planning uses. Its collectives order the threads, as real ones order the
// ranks, but nothing here does so during a call.
#include "job.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <barrier>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "group/group.hpp"

namespace {

constexpr int ranks = gridloom::testing::thread_ranks;
thread_local int me = 0;

template <class T>
using ByRank = std::array<T, ranks>;

ByRank<std::string> gather(const void* mine, std::size_t bytes) {
  static std::barrier barrier(ranks);
  static ByRank<std::string> parts;
  parts[me].assign(static_cast<const char*>(mine), bytes);
  barrier.arrive_and_wait();
  ByRank<std::string> everyone = parts;
  barrier.arrive_and_wait();
  return everyone;
}

struct Receive {
  void* data;
  int from;
};
thread_local std::vector<Receive> receives;

std::mutex post_office;
std::condition_variable delivery;
ByRank<ByRank<std::deque<std::string>>> letters;  ///< By receiver, and then by sender.

template <class T>
int answer(T* place, T value) {
  *place = value;
  return MPI_SUCCESS;
}

}  // namespace

void gridloom::testing::run_job(const std::function<void()>& body) {
  ByRank<std::jthread> threads;
  for (int rank = 0; rank < ranks; ++rank) {
    threads[rank] = std::jthread([&body, rank] {
      me = rank;
      body();
    });
  }
}

// There is one communicator.
int MPI_Initialized(int* flag) { return answer(flag, 1); }
int MPI_Finalized(int* flag) { return answer(flag, 0); }
int MPI_Query_thread(int* level) { return answer(level, int{MPI_THREAD_MULTIPLE}); }
int MPI_Comm_rank(MPI_Comm, int* rank) { return answer(rank, me); }
int MPI_Comm_size(MPI_Comm, int* size) { return answer(size, ranks); }
int MPI_Comm_test_inter(MPI_Comm, int* flag) { return answer(flag, 0); }
int MPI_Comm_idup(MPI_Comm comm, MPI_Comm* copy, MPI_Request*) { return answer(copy, comm); }
int MPI_Comm_split_type(MPI_Comm comm, int, int, MPI_Info, MPI_Comm* part) {
  return answer(part, comm);
}
int MPI_Comm_free(MPI_Comm*) { return MPI_SUCCESS; }
int MPI_Comm_set_errhandler(MPI_Comm, MPI_Errhandler) { return MPI_SUCCESS; }
int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function*, MPI_Comm_delete_attr_function*, int*,
                           void*) {
  return MPI_SUCCESS;
}
int MPI_Comm_free_keyval(int*) { return MPI_SUCCESS; }
int MPI_Comm_set_attr(MPI_Comm, int, void*) { return MPI_SUCCESS; }
int MPI_Comm_get_attr(MPI_Comm, int, void*, int* found) { return answer(found, 0); }

// It serves only to free a communicator.
int MPI_Ibarrier(MPI_Comm, MPI_Request*) { return MPI_SUCCESS; }
// Notices go only to other nodes.
int MPI_Iprobe(int, int, MPI_Comm, int* found, MPI_Status*) { return answer(found, 0); }

// The library's collectives are all in place, on bytes or on 64-bit integers.

int MPI_Iallreduce(const void*, void* data, int count, MPI_Datatype, MPI_Op operation, MPI_Comm,
                   MPI_Request*) {
  auto* values = static_cast<std::int64_t*>(data);
  for (const std::string& part : gather(data, count * sizeof *values)) {
    for (int i = 0; i < count; ++i) {
      std::int64_t theirs = 0;
      std::memcpy(&theirs, &part[i * sizeof theirs], sizeof theirs);
      values[i] = operation == MPI_MAX ? std::max(values[i], theirs) : std::min(values[i], theirs);
    }
  }
  return MPI_SUCCESS;
}

int MPI_Iallgather(const void*, int, MPI_Datatype, void* data, int bytes, MPI_Datatype, MPI_Comm,
                   MPI_Request*) {
  auto* next = static_cast<char*>(data);
  for (const std::string& part : gather(next + me * bytes, bytes)) next += part.copy(next, bytes);
  return MPI_SUCCESS;
}

int MPI_Ibcast(void* data, int bytes, MPI_Datatype, int root, MPI_Comm, MPI_Request*) {
  gather(data, bytes)[root].copy(static_cast<char*>(data), bytes);
  return MPI_SUCCESS;
}

int MPI_Isend(const void* data, int bytes, MPI_Datatype, int to, int tag, MPI_Comm, MPI_Request*) {
  if (tag == gridloom::group::exit_tag) return MPI_SUCCESS;  // No rank leaves early.
  const std::lock_guard lock(post_office);
  letters[to][me].emplace_back(static_cast<const char*>(data), bytes);
  delivery.notify_all();
  return MPI_SUCCESS;
}

int MPI_Irecv(void* data, int, MPI_Datatype, int from, int, MPI_Comm, MPI_Request*) {
  receives.push_back({data, from});
  return MPI_SUCCESS;
}

int MPI_Test(MPI_Request*, int* done, MPI_Status*) {
  std::unique_lock lock(post_office);
  for (const Receive& receive : receives) {
    std::deque<std::string>& box = letters[me][receive.from];
    delivery.wait(lock, [&] { return !box.empty(); });
    box.front().copy(static_cast<char*>(receive.data), std::string::npos);
    box.pop_front();
  }
  receives.clear();
  return answer(done, 1);
}
