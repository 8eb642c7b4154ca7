#include "boundary.hpp"

#include <cstdlib>

#include "../common/environment.hpp"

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
  print_message(function, message);
  if (kind == ErrorKind::timeout || kind == ErrorKind::peer_failed)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return result_for(kind);
}

}  // namespace gridloom::cudecomp
