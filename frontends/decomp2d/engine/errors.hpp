// The interface has no way to return an error, so each one ends the job.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <exception>
#include <string>
#include <utility>

#include <gridloom/axes.hpp>
#include <gridloom/error.hpp>

#include "../../common/environment.hpp"

namespace gridloom::decomp2d {

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(ErrorKind::invalid_argument, fmt::format(format, std::forward<Values>(values)...));
}

/// As Fortran writes a shape.
inline std::string listed(const Extents& extents) {
  return fmt::format("({})", fmt::join(extents, ", "));
}

/// Any rank may call it alone.
[[noreturn]] inline void end_job(int code) {
  if (is_mpi_running()) MPI_Abort(MPI_COMM_WORLD, code);
  std::exit(code);
}

/// Every call from Fortran runs inside this.
template <class Body>
auto guarded(const char* routine, const Body& body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    print_message(routine, error.what());
    end_job(EXIT_FAILURE);
  }
}

}  // namespace gridloom::decomp2d
