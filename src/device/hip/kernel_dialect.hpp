// What kernels may use of HIP. Each vendor has a header of this name, and the build picks one.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

#include "device/grid.hpp"
#include "device/vendor/blocks.hpp"

/// A kernel's argument, which HIP keeps in constant memory anyway.
#define GRIDLOOM_CONSTANT const

namespace gridloom::device {

template <class T>
GRIDLOOM_DEVICE T load_global(const std::byte* at) {
  return *reinterpret_cast<const T*>(at);
}

template <class T>
GRIDLOOM_DEVICE void store_global(std::byte* at, T value) {
  *reinterpret_cast<T*>(at) = value;
}

template <class T>
GRIDLOOM_DEVICE T load_table(const T* at) {
  return *at;
}

template <class T>
GRIDLOOM_DEVICE T load_data(const T* at, bool /*is_streamed*/) {
  return *at;
}

template <class T>
GRIDLOOM_DEVICE void store_data(T* at, T value, bool /*is_streamed*/) {
  *at = value;
}

template <class T>
GRIDLOOM_DEVICE T load_whole(const T* at) {
  return *at;
}

GRIDLOOM_DEVICE void prefetch(const std::byte* /*at*/) {}
GRIDLOOM_DEVICE void discard(const std::byte* /*line*/) {}

/// A block has only one barrier here, so the scheduler waits too.
GRIDLOOM_DEVICE void sync_workers() { sync_block(); }

GRIDLOOM_DEVICE void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  __builtin_amdgcn_wave_barrier();
}

// Words that other GPUs and the host read and write. These built-ins have the system's scope.

GRIDLOOM_DEVICE std::uint64_t load_relaxed(const std::uint64_t* word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}

GRIDLOOM_DEVICE std::uint64_t load_acquire(const std::uint64_t* word) {
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

GRIDLOOM_DEVICE void store_relaxed(std::uint64_t* word, std::uint64_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

GRIDLOOM_DEVICE void fence_gpu() { __threadfence(); }
GRIDLOOM_DEVICE void fence_system() { __threadfence_system(); }

/// Among the blocks of one GPU. Returns the old value.
GRIDLOOM_DEVICE std::uint32_t add_acquire_release(std::uint32_t* word, std::uint32_t amount) {
  return __hip_atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
}

/// It acquires and releases. Returns the new value.
GRIDLOOM_DEVICE std::uint32_t set_if_zero(std::uint32_t* word, std::uint32_t value) {
  std::uint32_t old = 0;
  __hip_atomic_compare_exchange_strong(word, &old, value, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return old != 0 ? old : value;
}

GRIDLOOM_DEVICE void add_release(std::uint32_t* word, std::uint32_t amount) {
  __hip_atomic_fetch_add(word, amount, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

GRIDLOOM_DEVICE std::uint32_t load_relaxed(const std::uint32_t* word) {
  return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

GRIDLOOM_DEVICE std::uint32_t load_acquire(const std::uint32_t* word) {
  return __hip_atomic_load(word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}

/// A kernel cannot ask for its clock's rate. A wrong one here only scales the timeouts.
GRIDLOOM_DEVICE std::uint64_t now_ns() {
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)
  constexpr std::uint64_t tick_ns = 40;
#else
  constexpr std::uint64_t tick_ns = 10;
#endif
  return __builtin_amdgcn_s_memrealtime() * tick_ns;
}

/// Between two polls.
GRIDLOOM_DEVICE void relax() { __builtin_amdgcn_s_sleep(1); }

// No kernel starts early, and each may have all the shared memory.

GRIDLOOM_DEVICE void await_earlier_kernels() {}
GRIDLOOM_DEVICE void let_next_kernel_start() {}

template <class Argument>
bool load_kernel(void (*kernel)(Argument)) {
  attributes_of(kernel);
  return false;
}

template <class Argument>
void allow_shared_bytes(void (* /*kernel*/)(Argument), std::int64_t /*bytes*/) {}

template <class Argument>
void launch_kernel(void (*kernel)(Argument), const Grid& grid, Stream stream,
                   const Argument& argument) {
  void* arguments[] = {const_cast<Argument*>(&argument)};
  GRIDLOOM_CALL(LaunchKernel, reinterpret_cast<const void*>(kernel), grid.blocks, grid.threads,
                arguments, grid.shared_bytes, native(stream));
}

}  // namespace gridloom::device
