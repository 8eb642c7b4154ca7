// The entry point of the MPI suites. Rank 0 prints the report, and every rank prints its failures.
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include <gridloom/parse.hpp>

#include "device/runtime.hpp"
#include "support/gpu.hpp"
#include "support/settings.hpp"
#include "support/team.hpp"

namespace gridloom::testing {
namespace {

class FailurePrinter : public ::testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestStart(const ::testing::TestInfo& test) override {
    test_ = std::string(test.test_suite_name()) + "." + test.name();
  }

  void OnTestPartResult(const ::testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "[ rank %3d ] %s failed at %s:%d\n%s\n", rank_, test_.c_str(),
                 result.file_name() != nullptr ? result.file_name() : "?", result.line_number(),
                 result.message());
  }

 private:
  int rank_;
  std::string test_;
};

bool read_count(std::string_view argument, std::string_view flag, int& count) {
  if (!argument.starts_with(flag)) return false;
  count = static_cast<int>(detail::parse_integer(flag, argument.substr(flag.size()), {.least = 1}));
  return true;
}

void read_argument(std::string_view argument) {
  if (argument == "--memory=host") {
    configuration().memory = Memory::host;
  } else if (argument == "--memory=device") {
    configuration().memory = Memory::device;
  } else if (argument == "--bootstrap") {
    configuration().bootstrap = true;
  } else if (!read_count(argument, "--repeat-percent=", configuration().repeat_percent)) {
    throw std::runtime_error(
        std::string(argument) +
        " is not --memory=host, --memory=device, --bootstrap, --repeat-percent=N or one "
        "of GoogleTest's flags");
  }
}

void select_gpu() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int local_rank = Team(node).rank();
  MPI_Comm_free(&node);

  if (const std::string reason = device::why_unavailable(); !reason.empty()) {
    throw std::runtime_error("--memory=device needs a GPU: " + reason);
  }
  device::select(local_rank % device::count());
  // Loads the kernel now: loading it later could wait for an exchange that is in flight.
  gpu::delay({}, 0);
  device::synchronize({});
}

bool configure(const Team& world, std::span<char*> arguments) {
  try {
    for (const char* argument : arguments) read_argument(argument);
    configuration().transport = *resolve({}).transport;
    if (on_device()) select_gpu();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "[ rank %3d ] %s\n", world.rank(), error.what());
    return false;
  }
}

bool run_tests(const Team& world) {
  ::testing::TestEventListeners& listeners = ::testing::UnitTest::GetInstance()->listeners();
  if (world.rank() != 0) {
    delete listeners.Release(listeners.default_result_printer());
    delete listeners.Release(listeners.default_xml_generator());
    listeners.Append(new FailurePrinter(world.rank()));
  }
  const bool passed = RUN_ALL_TESTS() == 0;
  // Rank 0 is in every team, so it knows whether every test skipped, or the filter matched none.
  if (world.rank() == 0 && passed &&
      ::testing::UnitTest::GetInstance()->successful_test_count() == 0) {
    std::fprintf(stderr, "No test ran to its end, so this run shows nothing.\n");
    return false;
  }
  return passed;
}

}  // namespace
}  // namespace gridloom::testing

int main(int argc, char** argv) {
  namespace tests = gridloom::testing;
  setenv("GRIDLOOM_TIMEOUT", "60", /*overwrite=*/0);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  ::testing::InitGoogleTest(&argc, argv);

  tests::harness.report = [](const std::string& failure) { ADD_FAILURE() << failure; };
  tests::harness.allocate_managed = tests::gpu::allocate_managed;

  const tests::Team world(MPI_COMM_WORLD);
  const bool passed = world.all(tests::configure(world, {argv + 1, argv + argc})) &&
                      world.all(tests::run_tests(world));
  MPI_Finalize();
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
