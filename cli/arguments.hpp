#pragma once

#include <string>
#include <variant>

#include "bench/options.hpp"
#include "info.hpp"

namespace gridloom::cli {

/// The answer to `--help` or `--version`.
struct Reply {
  std::string text;
};

struct UsageError {
  std::string message;
};

using Command = std::variant<Reply, UsageError, InfoOptions, BenchOptions>;

/// Prints nothing and needs no MPI.
Command parse_arguments(int argc, const char* const* argv);

}  // namespace gridloom::cli
