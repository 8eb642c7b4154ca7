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
#include <vector>

#include "device/grid.hpp"
#include "standin/memory.hpp"
#include "standin/model.hpp"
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
inline thread_local std::byte* launch_shared_memory = nullptr;

template <int Threads, class Body>
void each_thread(const Body& body) {
  for (int thread = 0; thread < Threads; ++thread) body(thread);
}

template <class Body>
void each_in_workers(std::uint32_t count, const Body& body) {
  for (std::uint32_t index = 0; index < count; ++index) body(index);
}

template <class Body>
void each_in_scheduler(std::uint32_t count, const Body& body) {
  each_in_workers(count, body);
}

template <class Body>
void each_index(int count, const Body& body) {
  for (int index = 0; index < count; ++index) body(index);
}

inline bool is_first_thread() { return true; }
inline bool is_in_scheduler() { return true; }
inline bool leads_scheduler() { return true; }
inline void sync_warp() {}
inline void sync_workers() {}
inline std::byte* shared_memory() { return launch_shared_memory; }
inline void sync_block() {}
inline bool any_in_block(bool mine) { return mine; }
inline std::uint32_t block_index() { return running_block; }
inline std::uint32_t block_count() { return launched_blocks; }

template <class T>
bool is_aligned(const void* at) {
  return reinterpret_cast<std::uintptr_t>(at) % sizeof(T) == 0;
}

/// A GPU faults on a misaligned access, so this does too.
template <class T>
void require_aligned(const std::byte* at) {
  if (!is_aligned<T>(at)) std::abort();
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

template <class T>
T load_table(const T* at) {
  return load_global<T>(reinterpret_cast<const std::byte*>(at));
}

template <class T>
T load_data(const T* at, bool /*is_streamed*/) {
  return load_table(at);
}

template <class T>
void store_data(T* at, T value, bool /*is_streamed*/) {
  store_global(reinterpret_cast<std::byte*>(at), value);
}

template <class T>
T load_whole(const T* at) {
  return load_table(at);
}

inline void prefetch(const std::byte* /*at*/) {}

/// What a GPU leaves there is undefined.
inline void discard(const std::byte* line) {
  using CacheLine = std::byte[128];
  require_aligned<CacheLine>(line);
  std::memset(const_cast<std::byte*>(line), 0xff, sizeof(CacheLine));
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
inline void fence_gpu() {}
inline void fence_system() {}
inline std::uint32_t add_acquire_release(std::uint32_t* word, std::uint32_t amount) {
  return std::atomic_ref(*word).fetch_add(amount);
}
inline std::uint32_t add_relaxed(std::uint32_t* word, std::uint32_t amount) {
  return add_acquire_release(word, amount);
}
inline std::uint32_t set_if_zero(std::uint32_t* word, std::uint32_t value) {
  return *word != 0 ? *word : *word = value;
}
inline void add_release(std::uint32_t* word, std::uint32_t amount) { add_relaxed(word, amount); }
inline std::uint32_t load_relaxed(const std::uint32_t* word) { return *word; }
inline std::uint32_t load_acquire(const std::uint32_t* word) { return *word; }
inline void await_earlier_kernels() {}
inline void let_next_kernel_start() {}

inline std::uint64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
inline void relax() { std::this_thread::sleep_for(std::chrono::microseconds(20)); }

template <class Argument>
bool load_kernel(void (* /*kernel*/)(Argument)) {
  return false;
}

template <class Argument>
void allow_shared_bytes(void (* /*kernel*/)(Argument), std::int64_t /*bytes*/) {}

/// Each block finds its shared memory full of NaNs. Of the kernels that ask for any, every third
/// launch runs its first block last. Of those with late sums, every third runs its last block
/// first.
template <class Argument>
void launch_kernel(void (*kernel)(Argument), const Grid& grid, Stream stream,
                   const Argument& argument) {
  static_assert(sizeof argument <= 4096);
  if (grid.blocks < 1 || grid.threads > 1024 || grid.shared_bytes > standin::shared_bytes()) {
    std::abort();
  }
  static std::atomic<unsigned> launches = 0;
  std::uint32_t first = grid.shared_bytes > 0 && ++launches % 3 == 0 ? 1 : 0;
  if constexpr (requires { argument.late; }) first = ++launches % 3 == 0 ? grid.blocks - 1 : 0;
  standin::enqueue(stream, [=] {
    std::vector<std::byte> shared;
    launched_blocks = grid.blocks;
    for (std::uint32_t turn = 0; turn < launched_blocks; ++turn) {
      running_block = (first + turn) % launched_blocks;
      shared.assign(grid.shared_bytes, std::byte{0xff});
      launch_shared_memory = shared.data();
      kernel(argument);
    }
  });
}

}  // namespace gridloom::device
