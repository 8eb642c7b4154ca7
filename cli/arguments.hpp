#pragma once

#include <string>
#include <variant>

#include "bench/options.hpp"
#include "info.hpp"
#include "plan/options.hpp"
#include "soak/options.hpp"
#include "tune/options.hpp"

namespace gridloom::cli {

/// The answer to `--help` or `--version`.
struct Reply {
  std::string text;
};

struct UsageError {
  std::string message;
  /// Whether the command is one that runs under a launcher, where only the root rank speaks.
  bool in_job = true;
};

using Command = std::variant<Reply, UsageError, InfoOptions, BenchOptions, PlanOptions, TuneCommand,
                             SoakOptions>;

/// Prints nothing and needs no MPI.
Command parse_arguments(int argc, const char* const* argv);

}  // namespace gridloom::cli
