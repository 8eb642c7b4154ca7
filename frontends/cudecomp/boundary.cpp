#include "boundary.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string>

#include "team.hpp"

namespace gridloom::cudecomp {
namespace {

cudecompResult_t result_for(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
    case ErrorKind::mismatch:
    case ErrorKind::invalid_state:
      return CUDECOMP_RESULT_INVALID_USAGE;
    case ErrorKind::unsupported:
      return CUDECOMP_RESULT_NOT_SUPPORTED;
    case ErrorKind::out_of_memory:
      return CUDECOMP_RESULT_CUDA_ERROR;
    default:
      return CUDECOMP_RESULT_INTERNAL_ERROR;
  }
}

}  // namespace

cudecompResult_t report(const char* function, ErrorKind kind, const char* message) {
  std::string place = function;
  if (is_mpi_running()) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    place += fmt::format(" on world rank {}", rank);
  }
  fmt::print(stderr, "gridloom: {}: {}\n", place, message);
  if (kind == ErrorKind::timeout || kind == ErrorKind::peer_failed)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return result_for(kind);
}

}  // namespace gridloom::cudecomp
