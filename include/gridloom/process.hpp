// For front ends: what concerns the whole process, rather than one context.
#pragma once

#include <mpi.h>

#include <gridloom/export.hpp>

namespace gridloom::detail {

/// For a front end that takes `MPI_COMM_WORLD` when its caller names no communicator. Throws
/// `invalid_state` if the launcher's own variables say that it started more ranks than `world` has.
/// Not collective.
GRIDLOOM_API void require_whole_job(MPI_Comm world);

/// Has every wait of the host call `is_interrupted` about ten times a second, on the thread that
/// waits. If it returns true, the wait ends with a `system` error, and the plan or the context that
/// waited has failed for good; work that is already in a GPU's stream goes on. It must not throw.
/// Null removes it.
GRIDLOOM_API void set_interrupt_check(bool (*is_interrupted)());

/// Whether this process was forked from one that had started MPI. Its destructors then leave the
/// job alone, and its calls are refused.
GRIDLOOM_API bool is_forked_child();

}  // namespace gridloom::detail
