// What kernels may use of CUDA. Each vendor has a header of this name, and the build picks one.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "device/vendor/blocks.hpp"

/// A kernel's argument, which is read in place and never copied to the stack.
#define GRIDLOOM_CONSTANT const __grid_constant__

namespace gridloom::device {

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

/// Among the blocks of one GPU. Returns the old value.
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

}  // namespace gridloom::device
