// What launch.sh's hosts look like to the library, and what it says when one of them is lost.
//
// Usage: gridloom_hosts_probe routes|kill|cut [--bootstrap]
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <gridloom/gridloom.hpp>

#include "support/bootstrap.hpp"

namespace {

namespace gl = gridloom;
using Clock = std::chrono::steady_clock;

constexpr double timeout = 3;
/// A failing rank gives the transfers that it has begun a second to end. The rest is for a busy
/// machine.
constexpr double deadline = timeout + 2.5;

void die() {
  // UCX over TCP aborts if it takes in a put whose sender has died, so the peer gets time for that.
  usleep(500'000);
  std::raise(SIGKILL);
}

void cut_link() {
  // Only launch.sh sets the variable, so no real host's network is ever changed.
  const char* command = std::getenv("GRIDLOOM_HOSTS_CUT");
  if (command == nullptr || std::system(command) != 0) std::_Exit(EXIT_FAILURE);
}

/// Rank 1 suffers `fault` in the middle of a call. Ranks that get an error in time report it.
[[noreturn]] void suffer(std::string_view fault, int rank, gl::Transpose<double>& plan,
                         gl::Array<double>& in, gl::Array<double>& out) {
  const auto began = Clock::now();
  try {
    plan.start(in, out);
    if (rank == 1 && fault == "kill") die();
    if (rank == 1) cut_link();
    plan.finish();
    plan.run(in, out);
    fmt::print("rank {} noticed nothing\n", rank);
  } catch (const gl::Error& error) {
    const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
    fmt::print("{} ({:.1f} s): {}\n", seconds < deadline ? "in time" : "late", seconds,
               error.what());
  }
  std::fflush(stdout);
  // MPI_Finalize would wait for the lost rank, and leaving at once may end the other's wait.
  usleep(500'000);
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace

int main(int argc, char** argv) {
  // Open MPI may write to a dead rank's socket, which would end the survivor without a word.
  std::signal(SIGPIPE, SIG_IGN);
  MPI_Init(&argc, &argv);
  const std::string_view mode = argc > 1 ? argv[1] : "routes";
  const gl::ContextOptions options{.timeout = mode == "routes" ? 60 : timeout};
  const gl::Context context =
      argc > 2 ? gl::Context(gl::testing::bootstrap_over(MPI_COMM_WORLD), options)
               : gl::Context(MPI_COMM_WORLD, options);
  const gl::Slabs slabs(context, {64, 64, 64});
  gl::Array<double> in(context, slabs.across(0));
  gl::Array<double> out(context, slabs.across(1));
  gl::Transpose<double> plan(context, slabs.across(0), slabs.across(1));
  plan.run(in, out);
  MPI_Barrier(MPI_COMM_WORLD);
  if (mode != "routes") suffer(mode, context.rank(), plan, in, out);

  const bool is_mixed = plan.info().direct_peers == 1 && plan.info().network_peers == 2;
  fmt::print("rank {}: {} direct and {} network peers\n", context.rank(), plan.info().direct_peers,
             plan.info().network_peers);
  MPI_Finalize();
  return is_mixed ? EXIT_SUCCESS : EXIT_FAILURE;
}
