// Where exceptions become status codes. Each C function is one call of `local`, `collective` or,
// to run a plan, `guarded`.
#pragma once

#include <fmt/core.h>

#include <exception>
#include <optional>
#include <utility>

#include <gridloom/gridloom.h>
#include <gridloom/error.hpp>
#include <gridloom/export.hpp>

namespace gridloom::c {

/// An error of this layer, whose message does not yet name the call and the rank.
struct GRIDLOOM_API Refusal : Error {
  using Error::Error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(ErrorKind::invalid_argument, fmt::format(format, std::forward<Args>(args)...));
}

/// Makes this thread's next C call fail as if it had found `problem` itself. That is how the
/// Fortran module's own checks reach the other ranks. The first objection counts.
void object(const char* problem) noexcept;
GRIDLOOM_API void raise_objection();

/// Keeps the exception that is being handled for `gridloom_last_error`, and returns its status.
GRIDLOOM_API gridloom_status record_error(const char* call) noexcept;

template <class Action>
gridloom_status guarded(const char* call, Action&& action) noexcept {
  try {
    action();
    return GRIDLOOM_SUCCESS;
  } catch (...) {
    return record_error(call);
  }
}

/// For a call that no other rank waits for.
template <class Action>
gridloom_status local(const char* call, Action&& action) noexcept {
  return guarded(call, [&] {
    raise_objection();
    action();
  });
}

/// What `check` throws, or the objection, if any.
template <class Check>
std::exception_ptr problem_of(Check&& check) noexcept {
  try {
    raise_objection();
    check();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

GRIDLOOM_API std::optional<Error> to_error(const std::exception_ptr& problem);

/// Collective. If any rank has a problem, all raise it.
GRIDLOOM_API void agree(const char* call, const gridloom_context* context,
                        const std::exception_ptr& problem);

/// Comes just before making a context or tuning. A rank that has a problem raises it here, and the
/// others in that call.
void stop_if(const std::exception_ptr& problem, const char* call, MPI_Comm comm);

/// Runs `action` only if `check` passes on all ranks, so that none is left waiting in it.
template <class Check, class Action>
gridloom_status collective(const char* call, const gridloom_context* context, Check&& check,
                           Action&& action) noexcept {
  return guarded(call, [&] {
    agree(call, context, problem_of(check));
    action();
  });
}

bool mpi_is_running();

}  // namespace gridloom::c
