// Transposes between kernels in a CUDA stream, and then the same work replayed from a graph. The
// ranks must share a node: MPI needs the host, so exchanges that it carries cannot be captured.
//
//   mpirun -n 4 04_gpu_graph
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

constexpr int skipped = 77;
constexpr int replays = 10;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/// Deals a node's GPUs out to its ranks, and returns false if it has none.
bool select_gpu(int rank) {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return false;
  check(cudaSetDevice(rank % gpus));
  return true;
}

__global__ void add_one(double* data, std::int64_t count) {
  const std::int64_t threads = gridDim.x * blockDim.x;
  for (std::int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += threads)
    data[i] += 1;
}

double value_at(const gl::Extents& g) { return double(g[0] + 100 * g[1] + 10000 * g[2]); }

/// Returns how many of this rank's cells end up wrong.
int run(cudaStream_t stream) {
  gl::Context gpu(MPI_COMM_WORLD, {.memory = gl::Memory::device});
  const gl::Pencils pencils(gpu, {64, 48, 32});
  const gl::Layout x = pencils.along(0);
  const gl::Layout z = pencils.along(2, {.order = {2, 0, 1}});
  gl::Array<double> u(gpu, x), v(gpu, z);
  gl::Transpose<double> x_to_z(gpu, x, z), z_to_x(gpu, z, x);

  std::vector<double> host(x.size());
  gl::for_each_cell(x.box(), [&](const gl::Extents& g) { host[x.index(g)] = value_at(g); });
  u.copy_from(host, stream);

  // CUDA loads a kernel at its first launch, which can wait for an exchange that waits for a peer.
  // Asking for its attributes loads it now.
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, add_one));

  // The host only enqueues. The ranks signal each other from their streams.
  const auto enqueue_step = [&] {
    x_to_z.run(u, v, stream);
    add_one<<<64, 256, 0, stream>>>(v.data(), v.size());
    check(cudaGetLastError());
    z_to_x.run(v, u, stream);
  };
  enqueue_step();
  gpu.synchronize(stream);

  cudaGraph_t graph;
  cudaGraphExec_t step;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  enqueue_step();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&step, graph, 0));
  for (int i = 0; i < replays; ++i) check(cudaGraphLaunch(step, stream));
  gpu.synchronize(stream);  // Unlike CUDA's own wait, this reports an exchange that failed.
  check(cudaGraphExecDestroy(step));
  check(cudaGraphDestroy(graph));

  u.copy_to(host, stream);
  int wrong = 0;
  gl::for_each_cell(x.box(), [&](const gl::Extents& g) {
    wrong += host[x.index(g)] != value_at(g) + 1 + replays;
  });
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!select_gpu(rank)) {
    if (rank == 0) std::fprintf(stderr, "04_gpu_graph needs a GPU, and found none\n");
    MPI_Finalize();
    return skipped;
  }

  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  int wrong = run(stream);
  check(cudaStreamDestroy(stream));

  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d cells are wrong after %d replays\n", wrong, replays);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
