// What kernels may use of HIP. Each vendor has a header of this name, and the build picks one.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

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

GRIDLOOM_DEVICE void fence_system() { __threadfence_system(); }

/// Among the blocks of one GPU. Returns the old value.
GRIDLOOM_DEVICE std::uint32_t add_acquire_release(std::uint32_t* word, std::uint32_t amount) {
  return __hip_atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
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

}  // namespace gridloom::device
