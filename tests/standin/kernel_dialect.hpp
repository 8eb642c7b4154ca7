// Lets the host's compiler build the real kernel. Blocks run one after another, and the threads of
// a block in a loop. That checks indexing and the protocol, but not races within a launch.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "standin/memory.hpp"
#include "standin/streams.hpp"

#define GRIDLOOM_DEVICE inline
#define GRIDLOOM_SHARED static thread_local
#define GRIDLOOM_UNROLL
#define GRIDLOOM_NO_UNROLL
#define GRIDLOOM_KERNEL(threads, blocks)
#define GRIDLOOM_CONSTANT const

namespace gridloom::device {

struct alignas(16) Bytes16 {
  std::uint64_t low;
  std::uint64_t high;
};

inline thread_local std::uint32_t running_block = 0;
inline thread_local std::uint32_t launched_blocks = 0;

template <int Threads, class Body>
void each_thread(const Body& body) {
  for (int thread = 0; thread < Threads; ++thread) body(thread);
}

inline bool is_first_thread() { return true; }
inline void sync_block() {}
inline bool any_in_block(bool mine) { return mine; }
inline std::uint32_t block_index() { return running_block; }
inline std::uint32_t block_count() { return launched_blocks; }

/// A GPU faults on a misaligned access, so this does too.
template <class T>
void require_aligned(const std::byte* at) {
  if (reinterpret_cast<std::uintptr_t>(at) % sizeof(T) != 0) std::abort();
}

template <class T>
T load_global(const std::byte* at) {
  require_aligned<T>(at);
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void store_global(std::byte* at, T value) {
  require_aligned<T>(at);
  std::memcpy(at, &value, sizeof value);
}

inline std::uint64_t load_acquire(const std::uint64_t* word) {
  standin::check_read(word);
  return std::atomic_ref(*const_cast<std::uint64_t*>(word)).load();
}
inline std::uint64_t load_relaxed(const std::uint64_t* word) { return load_acquire(word); }
inline void store_relaxed(std::uint64_t* word, std::uint64_t value) {
  standin::check_store(word);
  std::atomic_ref(*word).store(value);
}
inline void fence_system() {}
inline std::uint32_t add_acquire_release(std::uint32_t* word, std::uint32_t amount) {
  return std::atomic_ref(*word).fetch_add(amount);
}
inline std::uint32_t add_relaxed(std::uint32_t* word, std::uint32_t amount) {
  return add_acquire_release(word, amount);
}

inline std::uint64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
inline void relax() { std::this_thread::sleep_for(std::chrono::microseconds(20)); }

template <class Argument>
void load_kernel(void (* /*kernel*/)(Argument)) {}

template <class Argument>
void launch_kernel(void (*kernel)(Argument), int blocks, int /*threads*/, Stream stream,
                   const Argument& argument) {
  standin::enqueue(stream, [=] {
    launched_blocks = blocks;
    for (running_block = 0; running_block < launched_blocks; ++running_block) kernel(argument);
  });
}

}  // namespace gridloom::device
