#include "group/program_communicator.hpp"

namespace gridloom::group {

MPI_Comm split_for_program(const Group& group, int color) {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(communicator_of(group), color, group.rank(), &part), "MPI_Comm_split");
  // It has inherited the group's handler, but few programs look at what MPI returns.
  check_mpi(MPI_Comm_set_errhandler(part, MPI_ERRORS_ARE_FATAL), "MPI_Comm_set_errhandler");
  return part;
}

}  // namespace gridloom::group
