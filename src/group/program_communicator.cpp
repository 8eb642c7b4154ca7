#include "group/program_communicator.hpp"

#include "support/fail.hpp"

namespace gridloom::group {

MPI_Comm split_for_program(const Group& group, int color) {
  if (!group.uses_mpi()) {
    fail(ErrorKind::unsupported,
         "on rank {}, the context started without MPI, so it cannot make an MPI communicator",
         group.rank());
  }
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(communicator_of(group).handle(), color, group.rank(), &part),
            "MPI_Comm_split");
  // It has inherited the group's handler, but few programs look at what MPI returns.
  check_mpi(MPI_Comm_set_errhandler(part, MPI_ERRORS_ARE_FATAL), "MPI_Comm_set_errhandler");
  return part;
}

}  // namespace gridloom::group
