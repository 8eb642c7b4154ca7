// A launcher that does not speak to the program's MPI starts each process as a job of its own.
// Each is then rank 0 of 1, and computes the whole problem. Only the environment shows it.
#pragma once

#include <mpi.h>

namespace gridloom::group {

/// Throws if a launcher's variables say that it started more than `ranks` processes.
void require_all_processes(int ranks);

/// The same for the size of `world`, unless another job spawned this one.
void require_whole_job(MPI_Comm world);

}  // namespace gridloom::group
