#include <fmt/core.h>

#include <cstdlib>
#include <exception>
#include <variant>

#include "arguments.hpp"
#include "bench/bench.hpp"
#include "info.hpp"
#include "plan/plan.hpp"
#include "soak/soak.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "tune/command.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

constexpr int usage_status = 2;

int complain(const std::string& message, int status) {
  fmt::print(stderr, "gridloom: {}\n", message);
  return status;
}

int execute(const Reply& reply) {
  fmt::print("{}", reply.text);
  return EXIT_SUCCESS;
}

int execute(const UsageError& error) {
  if (!error.in_job) return complain(error.message, usage_status);
  return world::run(
      [&] { return world::is_root() ? complain(error.message, usage_status) : usage_status; });
}

int execute(const PlanOptions& options) {
  try {
    warn_of_unknown_variables();
    print_plan(options);
    return EXIT_SUCCESS;
  } catch (const std::exception&) {
    return complain(current_error().what(), EXIT_FAILURE);
  }
}

int execute(const InfoOptions& options) {
  return world::run([&] {
    print_info(options);
    return EXIT_SUCCESS;
  });
}

int execute(const BenchOptions& options) {
  return world::run([&] {
    run_benchmark(options);
    return EXIT_SUCCESS;
  });
}

int execute(const TuneCommand& command) {
  return world::run([&] {
    run_tuner(command);
    return EXIT_SUCCESS;
  });
}

int execute(const SoakOptions& options) {
  return world::run([&] {
    run_soak(options);
    return EXIT_SUCCESS;
  });
}

}  // namespace
}  // namespace gridloom::cli

int main(int argc, char** argv) {
  using namespace gridloom::cli;
  return std::visit([](const auto& command) { return execute(command); },
                    parse_arguments(argc, argv));
}
