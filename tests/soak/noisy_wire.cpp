// Preloaded, this flips one bit in the few messages of rank 1 that have certain lengths.
#include <mpi.h>

#include <deque>
#include <vector>

#include "group/group.hpp"

extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1 && tag >= gridloom::group::first_plan_tag && count % 23 == 8) {
    static std::deque<std::vector<char>> spoilt;
    const char* bytes = static_cast<const char*>(data);
    std::vector<char>& copy = spoilt.emplace_back(bytes, bytes + count);
    copy.back() ^= 0x40;
    data = copy.data();
  }
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}
