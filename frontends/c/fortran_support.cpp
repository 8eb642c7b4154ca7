// What the Fortran module needs beyond the C API. It is here so that the module's source needs
// no MPI. These functions are not for other callers.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <gridloom/process.hpp>

#include "boundary.hpp"

using namespace gridloom::c;

namespace {

/// Outside MPI_Init and MPI_Finalize converting may end the job, while the C API reports an error.
MPI_Comm to_comm(int handle) { return mpi_is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL; }

}  // namespace

extern "C" {

GRIDLOOM_C_API void gridloom_fortran_object(const char* problem) noexcept { object(problem); }

/// Fails if there is an objection, for the procedures that make no other call.
GRIDLOOM_C_API gridloom_status gridloom_fortran_check(const char* call) {
  return local(call, [] {});
}

GRIDLOOM_C_API void gridloom_fortran_abort(gridloom_status status) {
  std::fprintf(stderr, "gridloom: %s\n", gridloom_last_error());
  // MPICH's launcher drops the output that it has not yet forwarded when a job aborts.
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  if (mpi_is_running() && !gridloom::detail::is_forked_child()) MPI_Abort(MPI_COMM_WORLD, status);
  std::exit(status);
}

GRIDLOOM_C_API gridloom_status gridloom_fortran_context_create(
    int comm, const gridloom_context_options* options, gridloom_context** context) {
  return gridloom_context_create(to_comm(comm), options, context);
}

GRIDLOOM_C_API gridloom_status gridloom_fortran_tuner_run(const gridloom_tuner* tuner, int comm,
                                                          const gridloom_tune_options* options,
                                                          gridloom_context_options* context,
                                                          gridloom_pencil_options* pencils,
                                                          gridloom_tuning* tuning) {
  return gridloom_tuner_run(tuner, to_comm(comm), options, context, pencils, tuning);
}
}
