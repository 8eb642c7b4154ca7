// A Bootstrap for ranks that mpiexec has started. The library does not know what is behind it.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include <gridloom/bootstrap.hpp>

namespace gridloom::testing {

/// Collective. Its `all_gather` pads, as the contract allows.
inline Bootstrap bootstrap_over(MPI_Comm comm) {
  Bootstrap made;
  MPI_Comm_rank(comm, &made.rank);
  MPI_Comm_size(comm, &made.size);

  MPI_Comm host = MPI_COMM_NULL;
  int neighbours = 0;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &neighbours);
  MPI_Comm_free(&host);
  made.one_host = neighbours == made.size;

  made.all_gather = [comm, size = made.size](std::string mine) {
    int longest = static_cast<int>(mine.size());
    MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT, MPI_MAX, comm);
    mine.resize(longest);
    std::string joined(mine.size() * size, '\0');
    MPI_Allgather(mine.data(), longest, MPI_BYTE, joined.data(), longest, MPI_BYTE, comm);
    std::vector<std::string> everyone(size);
    for (int rank = 0; rank < size; ++rank) {
      everyone[rank] = joined.substr(rank * mine.size(), mine.size());
    }
    return everyone;
  };
  return made;
}

}  // namespace gridloom::testing
