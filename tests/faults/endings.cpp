// Ways for a process to end, each of which takes a job of its own. runs.cmake reads the output.
//
// Usage: gridloom_endings ENDING host|device
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <gridloom/gridloom.hpp>

#include "device/runtime.hpp"
#include "support/harness.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

Trial all_to_all(const Context& context) {
  const Slabs slabs(context, {9, 12, 5});
  return Trial::transpose(context, slabs.across(0), slabs.across(1));
}

/// It is made before the library's statics and thread-locals, so it outlives them.
struct Global {
  ~Global() {
    if (!trial) return;
    const Context& context = trial->context();
    if (context.rank() == 0) usleep(50'000);  // So that the others have to wait.
    trial->run();
    trial->wait();
    // On a GPU, checking takes a stream of the tests' own, which is gone.
    if (context.memory() == Memory::host) trial->check();
    if (!is_finalised) {
      const Layout layout = Slabs(context, {9, 4}).across(0);
      const auto file = std::filesystem::current_path() / "endings.npy";
      save(context, file, layout, Array<double>(context, layout));
      if (context.rank() == 0) std::filesystem::remove(file);
      MPI_Finalize();
    }
    std::puts("the destructor ran");
  }

  std::optional<Trial> trial;
  bool is_finalised = false;
} global;

/// Rank 1 exits with its objects alive, and rank 0 goes on.
void lose_a_rank(std::string_view ending, Trial& trial) {
  if (trial.context().rank() == 1) {
    if (ending != "exit") MPI_Finalize();
    std::exit(EXIT_SUCCESS);
  }
  for (const bool constructs : {false, true}) {
    try {
      constructs ? all_to_all(trial.context()).exercise() : trial.exercise();
    } catch (const Error& error) {
      std::puts(error.what());
      std::fflush(stdout);
    }
  }
}

/// Rank 0 makes a call too many, and only waits for the GPU.
void miss_a_failure(std::string_view ending, Trial& trial) {
  if (trial.context().rank() == 0) trial.run();
  device::synchronize_device();
  MPI_Barrier(MPI_COMM_WORLD);
  if (ending == "unheard_at_destruction") return;
  MPI_Finalize();
  std::exit(EXIT_SUCCESS);
}

void let_a_child_exit(Trial& trial) {
  if (fork() == 0) std::exit(EXIT_SUCCESS);
  wait(nullptr);
  if (trial.context().rank() == 0) usleep(50'000);
  trial.exercise();
  all_to_all(trial.context()).exercise();
  std::puts("the parent went on");
}

void end(std::string_view ending, Memory memory) {
  const bool is_unheard = ending.starts_with("unheard");
  const Context context(MPI_COMM_WORLD, {.memory = memory, .timeout = is_unheard ? 2 : 60});
  Trial trial = all_to_all(context);
  trial.exercise();
  if (ending.starts_with("global")) {
    trial.prepare();
    global.trial = std::move(trial);
    global.is_finalised = ending == "global_after_finalize";
  } else if (ending == "child") {
    let_a_child_exit(trial);
  } else {
    (is_unheard ? miss_a_failure : lose_a_rank)(ending, trial);
  }
}

}  // namespace
}  // namespace gridloom::testing

int main(int argc, char** argv) {
  using namespace gridloom;
  if (argc != 3) return EXIT_FAILURE;
  testing::harness.report = [](const std::string& failure) {
    fmt::print(stderr, "{}\n", failure);
    std::abort();
  };
  MPI_Init(&argc, &argv);
  const std::string_view ending = argv[1];
  testing::end(ending, std::string_view(argv[2]) == "host" ? Memory::host : Memory::device);
  // Open MPI sometimes waits here for ever for a rank that has exited without it.
  if (ending != "global" && ending != "exit") MPI_Finalize();
  std::fputs("main returns\n", stderr);
}
