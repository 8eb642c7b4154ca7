// Where exceptions become results.
#pragma once

#include <cudecomp.h>

#include <exception>

#include <gridloom/error.hpp>

namespace gridloom::cudecomp {

/// Prints the error. Many programs never check a result, so a late or lost peer ends the job.
cudecompResult_t report(const char* function, ErrorKind kind, const char* message);

template <class Body>
cudecompResult_t guarded(const char* function, const Body& body) noexcept {
  try {
    body();
    return CUDECOMP_RESULT_SUCCESS;
  } catch (const Error& error) {
    return report(function, error.kind(), error.what());
  } catch (const std::exception& error) {
    return report(function, ErrorKind::system, error.what());
  }
}

}  // namespace gridloom::cudecomp
