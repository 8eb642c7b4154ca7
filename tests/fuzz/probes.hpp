// What must hold of each parser for any input. A probe returns whether its parser accepts the
// bytes, and aborts if the parser breaks a promise either way.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace gridloom::testing {

/// The value of every setting's variable.
bool probe_settings(std::string_view bytes);
/// A size or a process grid on the command line.
bool probe_factors(std::string_view bytes);
/// A variable that lists folders to search for a library.
bool probe_folders(std::string_view bytes);
/// A library's file, for its version of CUDA.
bool probe_toolkit(std::string_view bytes);
bool probe_tuning(std::string_view bytes);

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "The parser broke this promise: %s\n", promise);
  std::abort();
}

}  // namespace gridloom::testing
