// What kernels may use of CUDA. Each vendor has a header of this name, and the build picks one.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "device/cuda/check.hpp"

#define GRIDLOOM_DEVICE __device__ __forceinline__
#define GRIDLOOM_SHARED __shared__
#define GRIDLOOM_UNROLL _Pragma("unroll")
#define GRIDLOOM_NO_UNROLL _Pragma("unroll 1")
#define GRIDLOOM_KERNEL(threads, blocks) __global__ __launch_bounds__(threads, blocks)
/// A kernel's argument, which is read in place and never copied to the stack.
#define GRIDLOOM_CONSTANT const __grid_constant__

namespace gridloom::device {

using Bytes16 = uint4;

/// Runs `body(thread)` on each thread of the block. Threads meet only at `sync_block`.
template <int Threads, class Body>
GRIDLOOM_DEVICE void each_thread(const Body& body) {
  __builtin_assume(threadIdx.x < Threads);
  body(static_cast<int>(threadIdx.x));
}

GRIDLOOM_DEVICE bool is_first_thread() { return threadIdx.x == 0; }
GRIDLOOM_DEVICE void sync_block() { __syncthreads(); }
GRIDLOOM_DEVICE bool any_in_block(bool mine) { return __syncthreads_or(mine) != 0; }
GRIDLOOM_DEVICE std::uint32_t block_index() { return blockIdx.x; }
GRIDLOOM_DEVICE std::uint32_t block_count() { return gridDim.x; }

/// Narrow accesses are misaligned, so neighbouring warps share sectors, and gain from the L1 cache.
template <class T>
GRIDLOOM_DEVICE T load_global(const std::byte* at) {
  const T* value = reinterpret_cast<const T*>(at);
  return sizeof(T) < 16 ? __ldca(value) : __ldcg(value);
}

template <class T>
GRIDLOOM_DEVICE void store_global(std::byte* at, T value) {
  __stcg(reinterpret_cast<T*>(at), value);
}

// Words that other GPUs and the host read and write.

GRIDLOOM_DEVICE std::uint64_t load_relaxed(const std::uint64_t* word) {
  std::uint64_t value;
  asm volatile("ld.relaxed.sys.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}

GRIDLOOM_DEVICE std::uint64_t load_acquire(const std::uint64_t* word) {
  std::uint64_t value;
  asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}

GRIDLOOM_DEVICE void store_relaxed(std::uint64_t* word, std::uint64_t value) {
  asm volatile("st.relaxed.sys.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
}

GRIDLOOM_DEVICE void fence_system() { asm volatile("fence.acq_rel.sys;" : : : "memory"); }

// Among the blocks of one GPU. Both return the old value.

GRIDLOOM_DEVICE std::uint32_t add_relaxed(std::uint32_t* word, std::uint32_t amount) {
  return atomicAdd(word, amount);
}

GRIDLOOM_DEVICE std::uint32_t add_acquire_release(std::uint32_t* word, std::uint32_t amount) {
  std::uint32_t old;
  asm volatile("atom.add.acq_rel.gpu.u32 %0, [%1], %2;"
               : "=r"(old)
               : "l"(word), "r"(amount)
               : "memory");
  return old;
}

GRIDLOOM_DEVICE std::uint64_t now_ns() {
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// Between two polls.
GRIDLOOM_DEVICE void relax() {}

template <class Argument>
void load_kernel(void (*kernel)(Argument)) {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
}

template <class Argument>
void launch_kernel(void (*kernel)(Argument), int blocks, int threads, Stream stream,
                   const Argument& argument) {
  void* arguments[] = {const_cast<Argument*>(&argument)};
  check(cudaLaunchKernel(kernel, blocks, threads, arguments, 0, native(stream)),
        "cudaLaunchKernel");
}

}  // namespace gridloom::device
