#include <cuda_runtime.h>

#include <atomic>
#include <stdexcept>
#include <string>

#include "device/runtime.hpp"
#include "support/gpu.hpp"

namespace gridloom::testing::gpu {
namespace {

void check(cudaError_t code, const char* call) {
  if (code == cudaSuccess) return;
  throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(code));
}

cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle()); }

std::uint64_t* as_word(const std::shared_ptr<std::byte>& memory) {
  return reinterpret_cast<std::uint64_t*>(memory.get());
}

__device__ std::uint64_t now() {
  std::uint64_t nanoseconds = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

__global__ void idle(std::uint64_t nanoseconds) {
  const std::uint64_t end = now() + nanoseconds;
  while (now() < end) {
  }
}

}  // namespace

bool is_stand_in() { return false; }

std::shared_ptr<std::byte> allocate_managed(std::int64_t bytes) {
  void* memory = nullptr;
  check(cudaMallocManaged(&memory, bytes), "cudaMallocManaged");
  return {static_cast<std::byte*>(memory), cudaFree};
}

void delay(Stream stream, double seconds) {
  idle<<<1, 1, 0, native(stream)>>>(static_cast<std::uint64_t>(seconds * 1e9));
  check(cudaGetLastError(), "launching a delay");
}

Gate::Gate(Stream stream) : stream_(stream), word_(device::allocate_pinned(sizeof(std::uint64_t))) {
  *as_word(word_) = 0;
  device::wait_until_set(stream, as_word(word_));
}

Gate::~Gate() {
  open();
  cudaStreamSynchronize(native(stream_));  // The word must outlive the wait on it.
}

void Gate::open() { std::atomic_ref<std::uint64_t>(*as_word(word_)).store(1); }

std::function<void(Stream)> capture(Stream stream, const std::function<void()>& enqueue) {
  // The global mode is the strictest: it also forbids unsafe calls from other threads.
  check(cudaStreamBeginCapture(native(stream), cudaStreamCaptureModeGlobal),
        "cudaStreamBeginCapture");
  cudaGraph_t graph = nullptr;
  try {
    enqueue();
  } catch (...) {
    if (cudaStreamEndCapture(native(stream), &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check(cudaStreamEndCapture(native(stream), &graph), "cudaStreamEndCapture");

  cudaGraphExec_t handle = nullptr;
  const cudaError_t code = cudaGraphInstantiateWithFlags(&handle, graph, 0);
  cudaGraphDestroy(graph);
  check(code, "cudaGraphInstantiateWithFlags");
  const std::shared_ptr<CUgraphExec_st> executable(handle, cudaGraphExecDestroy);
  return [executable](Stream target) {
    check(cudaGraphLaunch(executable.get(), native(target)), "cudaGraphLaunch");
  };
}

std::int64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(free);
}

}  // namespace gridloom::testing::gpu
