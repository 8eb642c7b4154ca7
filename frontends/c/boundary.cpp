#include "boundary.hpp"

#include <array>
#include <new>

#include <gridloom/front_end.hpp>

#include "arguments.hpp"
#include "handles.hpp"

namespace gridloom::c {
namespace {

thread_local std::string objection;
thread_local std::string message;

gridloom_status status_of(ErrorKind kind) {
  static_assert(static_cast<int>(ErrorKind::system) + 1 == GRIDLOOM_SYSTEM_ERROR);
  return static_cast<int>(kind) + 1;
}

std::string this_rank() {
  if (!mpi_is_running()) return "";
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return fmt::format(" on world rank {}", rank);
}

gridloom_status describe_error(const char* call) {
  try {
    throw;
  } catch (const Refusal& refusal) {
    message = fmt::format("{}{}: {}", call, this_rank(), refusal.what());
    return status_of(refusal.kind());
  } catch (const Error& error) {
    message = error.what();
    return status_of(error.kind());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    message = fmt::format("{}{}: {}", call, this_rank(), error.what());
  } catch (...) {
    message = fmt::format("{}{}: an unknown exception", call, this_rank());
  }
  return GRIDLOOM_SYSTEM_ERROR;
}

std::optional<Error> to_error(const std::exception_ptr& problem) {
  try {
    if (problem) std::rethrow_exception(problem);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorKind::out_of_memory, "out of host memory");
  }
}

}  // namespace

void object(std::string problem) {
  if (objection.empty()) objection = std::move(problem);
}

void raise_objection() {
  if (!objection.empty()) refuse("{}", std::exchange(objection, {}));
}

gridloom_status record_error(const char* call) noexcept {
  objection.clear();
  try {
    return describe_error(call);
  } catch (...) {
    message = "out of memory";  // Short enough to need none.
    return GRIDLOOM_OUT_OF_MEMORY;
  }
}

void agree(const char* call, const gridloom_context* context, const std::exception_ptr& problem) {
  detail::agree(required("context", context).context, call, to_error(problem), "");
}

void stop_if(const std::exception_ptr& problem, const char* call, MPI_Comm comm) {
  if (const auto error = to_error(problem)) detail::refuse_on(comm, call, *error);
}

bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

}  // namespace gridloom::c

const char* gridloom_last_error() { return gridloom::c::message.c_str(); }

const char* gridloom_status_name(gridloom_status status) {
  constexpr std::array names{"success",       "invalid argument", "mismatch between ranks",
                             "invalid state", "unsupported",      "out of memory",
                             "timeout",       "peer failed",      "system error"};
  return static_cast<std::size_t>(status) < names.size() ? names[status] : "unknown status";
}
