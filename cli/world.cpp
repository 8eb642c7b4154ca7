#include "world.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <gridloom/process.hpp>

#include "support/fail.hpp"

namespace gridloom::cli::world {
namespace {

Communicator adopt(MPI_Comm handle) {
  return {new MPI_Comm(handle), [](MPI_Comm* owned) {
            MPI_Comm_free(owned);
            delete owned;
          }};
}

template <class T>
T reduce(T value, MPI_Datatype type, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, MPI_COMM_WORLD);
  return value;
}

/// Whether every rank of `meeting` makes this call within a few seconds.
bool all_arrive(const Communicator& meeting) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  MPI_Request barrier;
  MPI_Ibarrier(*meeting, &barrier);
  while (std::chrono::steady_clock::now() < deadline) {
    int done = 0;
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    if (done != 0) return true;
    std::this_thread::sleep_for(1ms);
  }
  return false;
}

int run_and_report(const std::function<int()>& command) {
  // Ranks that fail meet apart, since the others may be inside any collective of the world.
  const Communicator failed = split(0);
  try {
    detail::require_whole_job(MPI_COMM_WORLD);
    return command();
  } catch (const std::exception&) {
    const Error error = current_error();
    if (!all_arrive(failed)) {
      fmt::print(stderr, "gridloom: rank {} stops the job: {}\n", rank(), error.what());
      MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    if (is_root()) fmt::print(stderr, "gridloom: {}\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace

int run(const std::function<int()>& command) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  const int status = run_and_report(command);
  // The launcher kills the job at the first failing exit, which must not cut the root short.
  std::fflush(stdout);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}

int rank() {
  int value = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &value);
  return value;
}

int size() {
  int value = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &value);
  return value;
}

double max(double value) { return reduce(value, MPI_DOUBLE, MPI_MAX); }
std::int64_t max(std::int64_t value) { return reduce(value, MPI_INT64_T, MPI_MAX); }
std::int64_t sum(std::int64_t value) { return reduce(value, MPI_INT64_T, MPI_SUM); }

Communicator split(int colour) {
  MPI_Comm handle;
  MPI_Comm_split(MPI_COMM_WORLD, colour, rank(), &handle);
  return adopt(handle);
}

Communicator node() {
  MPI_Comm handle;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank(), MPI_INFO_NULL, &handle);
  return adopt(handle);
}

int rank(const Communicator& communicator) {
  int value = 0;
  MPI_Comm_rank(*communicator, &value);
  return value;
}

int size(const Communicator& communicator) {
  int value = 0;
  MPI_Comm_size(*communicator, &value);
  return value;
}

}  // namespace gridloom::cli::world
