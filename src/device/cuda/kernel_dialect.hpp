// What kernels may use of CUDA. Each vendor has a header of this name, and the build picks one.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "device/grid.hpp"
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

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t,
                                  std::conditional_t<sizeof(T) == 8, uint2, uint4>>;

template <class To, class From>
GRIDLOOM_DEVICE To with_bits_of(const From& from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// From memory that no kernel writes.
template <class T>
GRIDLOOM_DEVICE T load_table(const T* at) {
  return with_bits_of<T>(__ldg(reinterpret_cast<const BitsOf<T>*>(at)));
}

/// The caches drop what is streamed first.
template <class T>
GRIDLOOM_DEVICE T load_data(const T* at, bool is_streamed) {
  const auto* from = reinterpret_cast<const BitsOf<T>*>(at);
  return with_bits_of<T>(is_streamed ? __ldcs(from) : __ldcg(from));
}

template <class T>
GRIDLOOM_DEVICE void store_data(T* at, T value, bool is_streamed) {
  auto* to = reinterpret_cast<BitsOf<T>*>(at);
  const auto bits = with_bits_of<BitsOf<T>>(value);
  is_streamed ? __stcs(to, bits) : __stcg(to, bits);
}

/// In one access, which the compiler would split.
template <class T>
GRIDLOOM_DEVICE T load_whole(const T* at) {
  return with_bits_of<T>(BitsOf<T>{*reinterpret_cast<const BitsOf<T>*>(at)});
}

/// Starts to bring a cache line into the L2 cache.
GRIDLOOM_DEVICE void prefetch(const std::byte* at) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(at));
}

/// Leaves 128 aligned bytes undefined, so that the L2 cache need not write them back.
GRIDLOOM_DEVICE void discard([[maybe_unused]] const std::byte* line) {
#if __CUDA_ARCH__ >= 800
  asm volatile("discard.global.L2 [%0], 128;" : : "l"(line) : "memory");
#endif
}

GRIDLOOM_DEVICE void sync_warp() { __syncwarp(); }

/// All threads call it, but the scheduler's need not wait.
GRIDLOOM_DEVICE void sync_workers() {
  if (!is_in_scheduler()) __barrier_sync_count(1, worker_count());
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

GRIDLOOM_DEVICE void fence_gpu() { asm volatile("fence.acq_rel.gpu;" : : : "memory"); }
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

/// It acquires and releases. Returns the new value.
GRIDLOOM_DEVICE std::uint32_t set_if_zero(std::uint32_t* word, std::uint32_t value) {
  std::uint32_t old;
  asm volatile("atom.cas.acq_rel.gpu.b32 %0, [%1], 0, %2;"
               : "=r"(old)
               : "l"(word), "r"(value)
               : "memory");
  return old != 0 ? old : value;
}

GRIDLOOM_DEVICE void add_release(std::uint32_t* word, std::uint32_t amount) {
  asm volatile("red.add.release.gpu.u32 [%0], %1;" : : "l"(word), "r"(amount) : "memory");
}

GRIDLOOM_DEVICE std::uint32_t load_relaxed(const std::uint32_t* word) {
  std::uint32_t value;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

GRIDLOOM_DEVICE std::uint32_t load_acquire(const std::uint32_t* word) {
  std::uint32_t value;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

GRIDLOOM_DEVICE std::uint64_t now_ns() {
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// Between two polls.
GRIDLOOM_DEVICE void relax() {}

// Programmatic dependent launch.

GRIDLOOM_DEVICE void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

GRIDLOOM_DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Returns whether the kernel may start early.
template <class Argument>
bool load_kernel(void (*kernel)(Argument)) {
  return attributes_of(kernel).ptxVersion >= 90;
}

template <class Argument>
void allow_shared_bytes(void (*kernel)(Argument), std::int64_t bytes) {
  GRIDLOOM_CALL(FuncSetAttribute, reinterpret_cast<const void*>(kernel),
                cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes));
}

/// In a graph no kernel starts early, since such edges break programs that query their graphs.
template <class Argument>
void launch_kernel(void (*kernel)(Argument), const Grid& grid, Stream stream,
                   const Argument& argument) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (grid.starts_early) GRIDLOOM_CALL(StreamIsCapturing, native(stream), &capture);
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(grid.blocks),
                                  dim3(grid.threads),
                                  static_cast<std::size_t>(grid.shared_bytes),
                                  native(stream),
                                  &early,
                                  grid.starts_early && capture == cudaStreamCaptureStatusNone};
  void* arguments[] = {const_cast<Argument*>(&argument)};
  GRIDLOOM_CALL(LaunchKernelExC, &config, reinterpret_cast<const void*>(kernel), arguments);
}

}  // namespace gridloom::device
