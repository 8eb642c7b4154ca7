#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

#include <gridloom/box.hpp>
#include <gridloom/error.hpp>

namespace gridloom {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

/// Fails with `invalid_argument`.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorKind::invalid_argument, format, std::forward<Args>(args)...);
}

/// Fails with what `errno` says about `action`.
[[noreturn]] void fail_with_errno(const std::string& action);

/// The exception that is being handled, as an Error.
Error current_error();

/// `error`, with its message opened by "`subject` on rank `rank`: ".
Error attributed(const Error& error, const std::string& subject, int rank);

/// Runs `action`, and attributes any error that it raises.
template <class Action>
auto on_behalf_of(const char* subject, int rank, Action&& action) {
  try {
    return action();
  } catch (...) {
    throw attributed(current_error(), subject, rank);
  }
}

}  // namespace gridloom
