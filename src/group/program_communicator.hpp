#pragma once

#include <mpi.h>

#include "group/group.hpp"

namespace gridloom::group {

/// Collective, and cannot time out, so it follows an agreement. The ranks that give the same
/// `color`, in the same order, as a communicator that the program owns.
MPI_Comm split_for_program(const Group& group, int color);

}  // namespace gridloom::group
