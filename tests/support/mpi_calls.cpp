#include "support/mpi_calls.hpp"

#include <mpi.h>

#include <atomic>
#include <utility>

namespace {

std::atomic<std::int64_t> calls{0};
std::atomic<std::int64_t> communicators{0};
std::function<void(const void*, int)> buffer_watch;
int count_to_fail = -1;

int counted(int code) {
  ++calls;
  return code;
}

int made(int code, const MPI_Comm* comm) {
  if (*comm != MPI_COMM_NULL) ++communicators;
  return counted(code);
}

}  // namespace

std::int64_t gridloom::testing::mpi_calls() { return calls; }
std::int64_t gridloom::testing::live_communicators() { return communicators; }
void gridloom::testing::fail_mpi_send(int count) { count_to_fail = count; }

void gridloom::testing::watch_mpi_buffers(std::function<void(const void*, int)> watch) {
  buffer_watch = std::move(watch);
}

// The standard fixes these names, and each MPI names the parameters differently.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) { return made(PMPI_Comm_dup(comm, copy), copy); }
int MPI_Comm_idup(MPI_Comm comm, MPI_Comm* copy, MPI_Request* request) {
  ++communicators;
  return counted(PMPI_Comm_idup(comm, copy, request));
}
int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* part) {
  return made(PMPI_Comm_split(comm, color, key, part), part);
}
int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part) {
  return made(PMPI_Comm_split_type(comm, type, key, info, part), part);
}
int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* part) {
  return made(PMPI_Comm_create(comm, group, part), part);
}
int MPI_Comm_free(MPI_Comm* comm) {
  --communicators;
  return counted(PMPI_Comm_free(comm));
}

int MPI_Send(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  return counted(PMPI_Send(data, count, type, peer, tag, comm));
}
int MPI_Recv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
             MPI_Status* status) {
  return counted(PMPI_Recv(data, count, type, peer, tag, comm, status));
}
int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (buffer_watch) buffer_watch(data, count);
  if (count == count_to_fail) {
    count_to_fail = -1;
    return MPI_ERR_OTHER;
  }
  return counted(PMPI_Isend(data, count, type, peer, tag, comm, request));
}
int MPI_Irecv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (buffer_watch) buffer_watch(data, count);
  return counted(PMPI_Irecv(data, count, type, peer, tag, comm, request));
}
int MPI_Iprobe(int peer, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  return counted(PMPI_Iprobe(peer, tag, comm, found, status));
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  return counted(PMPI_Test(request, done, status));
}
int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  return counted(PMPI_Testall(count, requests, done, statuses));
}
int MPI_Testsome(int count, MPI_Request* requests, int* done, int* which, MPI_Status* statuses) {
  return counted(PMPI_Testsome(count, requests, done, which, statuses));
}
int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  return counted(PMPI_Wait(request, status));
}
int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  return counted(PMPI_Waitall(count, requests, statuses));
}

int MPI_Barrier(MPI_Comm comm) { return counted(PMPI_Barrier(comm)); }
int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  return counted(PMPI_Ibarrier(comm, request));
}
int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  return counted(PMPI_Allreduce(in, out, count, type, operation, comm));
}
int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm comm, MPI_Request* request) {
  return counted(PMPI_Iallreduce(in, out, count, type, operation, comm, request));
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
