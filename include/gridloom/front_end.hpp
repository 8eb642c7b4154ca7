// What an interface for another language needs beyond the public calls. Not for programs.
#pragma once

#include <mpi.h>

#include <optional>
#include <string>

#include <gridloom/context.hpp>
#include <gridloom/error.hpp>
#include <gridloom/export.hpp>

namespace gridloom::detail {

/// The ordinal of the context's GPU, or -1 for a host context.
GRIDLOOM_API int gpu_of(const Context& context);

/// Collective. Lets a front end's own checks fail on all ranks or on none: it throws everywhere if
/// any rank has a `refusal`, or if the ranks differ in the name of their element type.
GRIDLOOM_API void agree(const Context& context, const std::string& subject,
                        const std::optional<Error>& refusal, const std::string& dtype);

/// Takes the place of `Context(comm)` or `tune(comm, ...)` on a rank whose arguments the front end
/// has refused, so that the call fails on the other ranks too.
GRIDLOOM_API void refuse_on(MPI_Comm comm, const std::string& subject, const Error& refusal);

}  // namespace gridloom::detail
