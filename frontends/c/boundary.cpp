#include "boundary.hpp"

#include <array>
#include <new>
#include <string>
#include <string_view>

#include <gridloom/front_end.hpp>

#include "arguments.hpp"
#include "handles.hpp"

namespace gridloom::c {
namespace {

/// A `std::string` would be destroyed before the handlers of `atexit`, which may still make calls.
class Text {
 public:
  void assign(std::string_view text) { letters_[text.copy(letters_.data(), longest)] = '\0'; }
  [[nodiscard]] bool empty() const { return letters_[0] == '\0'; }
  [[nodiscard]] const char* c_str() const { return letters_.data(); }

 private:
  static constexpr std::size_t longest = 16383;
  std::array<char, longest + 1> letters_{};
};

thread_local Text objection;
thread_local Text message;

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
    message.assign(fmt::format("{}{}: {}", call, this_rank(), refusal.what()));
    return status_of(refusal.kind());
  } catch (const Error& error) {
    message.assign(error.what());
    return status_of(error.kind());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    message.assign(fmt::format("{}{}: {}", call, this_rank(), error.what()));
  } catch (...) {
    message.assign(fmt::format("{}{}: an unknown exception", call, this_rank()));
  }
  return GRIDLOOM_SYSTEM_ERROR;
}

}  // namespace

void object(const char* problem) noexcept {
  if (objection.empty()) objection.assign(problem);
}

void raise_objection() {
  if (objection.empty()) return;
  const std::string problem = objection.c_str();
  objection.assign("");
  refuse("{}", problem);
}

gridloom_status record_error(const char* call) noexcept {
  objection.assign("");
  try {
    return describe_error(call);
  } catch (...) {
    message.assign("out of memory");
    return GRIDLOOM_OUT_OF_MEMORY;
  }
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

void agree(const char* call, const gridloom_context* context, const std::exception_ptr& problem) {
  detail::agree(object_of("context", context), call, to_error(problem), "");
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
