#pragma once

#include <stdexcept>
#include <string>

#include <gridloom/export.hpp>

namespace gridloom {

enum class ErrorKind {
  invalid_argument,  ///< An argument or a setting is wrong in itself.
  mismatch,          ///< The ranks disagree about an argument that they must share.
  invalid_state,     ///< The call makes no sense now, such as `finish` without `start`.
  unsupported,       ///< This build, machine or transport cannot do it.
  out_of_memory,
  timeout,      ///< A peer did not answer in time.
  peer_failed,  ///< Another rank refused or abandoned the call, or has left.
  system,       ///< The operating system, MPI or the GPU runtime reported a failure.
};

/// The only exception that the library throws. Its message names the argument, its value and the
/// rank.
class GRIDLOOM_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace gridloom
