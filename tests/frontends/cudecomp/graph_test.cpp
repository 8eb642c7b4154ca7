// A graph outlives the plan that it captured, when a later call's `work` needs another. On 2 ranks.
#include <cudecomp.h>

#include <complex>
#include <cstdio>
#include <vector>

#include "device/runtime.hpp"
#include "plain_memory.h"
#include "support/gpu.hpp"

namespace {

namespace device = gridloom::device;
using Cell = std::complex<double>;

constexpr int n = 96;  // Pencils of more than 4 MiB get no workspace at first.
constexpr std::size_t cells = n * n * n / 2;
constexpr std::size_t bytes = cells * sizeof(Cell);

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 2);
}

void ok(cudecompResult_t result) { require(result == CUDECOMP_RESULT_SUCCESS, "a call"); }

/// Each cell of the pencil along `axis` holds its global index.
std::vector<Cell> numbered(int axis, int rank) {
  const int split = 1 - axis;
  std::vector<Cell> values;
  for (int index = 0; index < n * n * n; ++index) {
    const int cell[] = {index % n, index / n % n};
    if (cell[split] / (n / 2) == rank) values.emplace_back(index);
  }
  return values;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  select_gpu(rank);

  cudecompHandle_t handle = nullptr;
  cudecompGridDesc_t grid = nullptr;
  cudecompGridDescConfig_t config;
  ok(cudecompInit(&handle, MPI_COMM_WORLD));
  ok(cudecompGridDescConfigSetDefaults(&config));
  config.gdims[0] = config.gdims[1] = config.gdims[2] = n;
  config.pdims[0] = 2;
  config.pdims[1] = 1;
  ok(cudecompGridDescCreate(handle, &grid, &config, nullptr));

  void* const field = plain_memory(bytes);
  void* work = nullptr;
  ok(cudecompMalloc(handle, grid, &work, 2 * bytes));
  const device::OwnedStream owned = device::make_stream();
  const gridloom::Stream stream = device::stream_of(owned);
  const auto transpose = [&](void* through) {
    ok(cudecompTransposeXToY(handle, grid, field, field, through, CUDECOMP_DOUBLE_COMPLEX, nullptr,
                             nullptr, nullptr, nullptr,
                             static_cast<cudaStream_t>(stream.handle())));
  };

  transpose(work);
  const auto launch = gridloom::testing::gpu::capture(stream, [&] { transpose(work); });
  transpose(plain_memory(2 * bytes));
  void* other = nullptr;
  ok(cudecompMalloc(handle, grid, &other, 1));  // Releases what all ranks have dropped.
  device::synchronize(stream);

  std::vector<Cell> values = numbered(0, rank);
  copy_memory(field, values.data(), bytes);
  launch(stream);
  device::synchronize(stream);
  copy_memory(values.data(), field, bytes);
  require(values == numbered(1, rank), "the graph transposes");

  ok(cudecompFinalize(handle));
  MPI_Finalize();
}
