// With no GRIDLOOM_TIMEOUT, rank 0 waits for rank 1 without limit, and says so. On 2 ranks.
#include <cudecomp.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>

#include "group/progress.hpp"
#include "plain_memory.h"

namespace {

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::printf("failed: %s\n", what.c_str());
  std::fflush(stdout);
  MPI_Abort(MPI_COMM_WORLD, 2);
}

bool is_success(cudecompResult_t result) { return result == CUDECOMP_RESULT_SUCCESS; }

void await_notice(const std::string& log, const std::string& subject) {
  for (int polls = 0; polls < 3000; ++polls) {
    std::ostringstream text;
    text << std::ifstream(log).rdbuf();
    if (text.str().find("for rank 1") != std::string::npos) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  require(false, "a notice in " + subject);
}

/// Rank 1 makes `call` only once rank 0 has named it on its standard error.
template <class Call>
void lag_in(const std::string& subject, int rank, const Call& call) {
  const std::string log = "lag-" + std::to_string(getppid()) + ".log";
  if (rank == 0) require(std::freopen(log.c_str(), "w", stderr) != nullptr, "a log");
  std::setbuf(stderr, nullptr);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) await_notice(log, subject);
  require(is_success(call()), subject);
  wait_for_default_stream();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::remove(log.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  unsetenv("GRIDLOOM_TIMEOUT");
  gridloom::group::Reminder::first_seconds = 0.3;
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  cudecompHandle_t handle = nullptr;
  cudecompGridDesc_t grid = nullptr;
  cudecompGridDescConfig_t config;
  cudecompInit(&handle, MPI_COMM_WORLD);
  cudecompGridDescConfigSetDefaults(&config);
  config.gdims[0] = config.gdims[1] = config.gdims[2] = 8;
  config.pdims[0] = 2;
  config.pdims[1] = 1;
  require(is_success(cudecompGridDescCreate(handle, &grid, &config, nullptr)), "a descriptor");

  void* field = nullptr;
  lag_in("cudecompMalloc", rank, [&] { return cudecompMalloc(handle, grid, &field, 8192); });
  const auto transpose = [&] {
    return cudecompTransposeXToY(handle, grid, field, field, static_cast<char*>(field) + 4096,
                                 CUDECOMP_FLOAT, nullptr, nullptr, nullptr, nullptr, nullptr);
  };
  lag_in("the first transpose", rank, transpose);
  lag_in("a later transpose", rank, transpose);
  require(is_success(cudecompFinalize(handle)), "cudecompFinalize");
  MPI_Finalize();
}
