// The MPI calls with which a context is taken down. They abort on any thread but the main one.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

namespace {

void require_main_thread(const char* call) {
  int is_main = 0;
  PMPI_Is_thread_main(&is_main);
  if (is_main != 0) return;
  std::fprintf(stderr, "%s was called off the main thread\n", call);
  std::abort();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  require_main_thread(__func__);
  return PMPI_Ibarrier(comm, request);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  require_main_thread(__func__);
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

int MPI_Testall(int count, MPI_Request requests[], int* done, MPI_Status statuses[]) {
  require_main_thread(__func__);
  return PMPI_Testall(count, requests, done, statuses);
}

int MPI_Cancel(MPI_Request* request) {
  require_main_thread(__func__);
  return PMPI_Cancel(request);
}

int MPI_Comm_free(MPI_Comm* comm) {
  require_main_thread(__func__);
  return PMPI_Comm_free(comm);
}
}
#pragma GCC visibility pop
