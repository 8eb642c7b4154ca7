#include <fmt/core.h>

#include <cstdlib>
#include <variant>

#include "arguments.hpp"
#include "bench/bench.hpp"
#include "info.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

constexpr int usage_status = 2;

int execute(const Reply& reply) {
  fmt::print("{}", reply.text);
  return EXIT_SUCCESS;
}

int execute(const UsageError& error) {
  return world::run([&] {
    if (world::is_root()) fmt::print(stderr, "gridloom: {}\n", error.message);
    return usage_status;
  });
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

}  // namespace
}  // namespace gridloom::cli

int main(int argc, char** argv) {
  using namespace gridloom::cli;
  return std::visit([](const auto& command) { return execute(command); },
                    parse_arguments(argc, argv));
}
