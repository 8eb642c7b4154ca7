// The GPU runtime, without a vendor's names. The build compiles one implementation of this header.
// Every call that fails throws an Error; the calls that free something never do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <gridloom/stream.hpp>

namespace gridloom::device {

/// The runtime that this build uses, such as "CUDA 13.0", or nothing.
std::string built_with();

/// Why no GPU can be used here, or nothing if one can.
std::string why_unavailable();

struct Properties {
  int ordinal = 0;
  std::string name;
  /// Equal for the same physical GPU, whatever each process can see.
  std::uint64_t identity = 0;
  int multiprocessors = 0;
  std::int64_t shared_bytes = 0;  ///< The most that a block may have.
  /// Ten times the major compute capability, plus the minor.
  int capability = 0;
  std::int64_t memory_bytes = 0;
  /// Whether kernels of several processes run side by side (MPS), not in time slices.
  bool concurrent_processes = false;

  /// Its memory is coarse-grained: only a later kernel sees what another GPU has stored there.
  bool is_amd = false;

  // What else decides whether writes from the network need a flush.
  /// AMD: the host has direct access to its managed memory.
  bool direct_managed_access = false;
  /// NVIDIA: it has a chip-to-chip link to the CPU.
  bool chip_to_chip = false;
  /// NVIDIA: who sees GPUDirect RDMA writes in order, where 100 is "the owner". 0 if unknown.
  int write_ordering = 0;
};

int count();
void select(int ordinal);
int current();
Properties properties(int ordinal);

/// Makes a GPU current while it lives.
class Selected {
 public:
  explicit Selected(int ordinal) : previous_(current()), changed_(previous_ != ordinal) {
    if (changed_) select(ordinal);
  }
  Selected(const Selected&) = delete;
  Selected& operator=(const Selected&) = delete;
  ~Selected() {
    try {
      if (changed_) select(previous_);
    } catch (...) {  // The runtime is already broken, and its next call says so.
    }
  }

 private:
  int previous_;
  bool changed_;
};

// Memory

struct Location {
  enum Kind { host, device, managed } kind = host;
  int ordinal = -1;
};

/// Never starts the GPU runtime: a process that has not used a GPU has only host memory.
Location locate(const void* address);

using Buffer = std::shared_ptr<std::byte>;

std::int64_t free_bytes();

Buffer allocate(std::int64_t bytes);
/// Host memory that kernels can use at the same address.
Buffer allocate_pinned(std::int64_t bytes);
/// Lets kernels use existing host memory, at the addresses that `for_kernels` gives.
void pin(std::byte* host, std::int64_t bytes);
void unpin(std::byte* host) noexcept;

void* address_for_kernels(const void* pinned);
template <class T>
T* for_kernels(T* pinned) {
  return pinned != nullptr ? static_cast<T*>(address_for_kernels(pinned)) : nullptr;
}

void copy(void* to, const void* from, std::int64_t bytes, Stream stream);
void fill_zero(void* to, std::int64_t bytes, Stream stream);

// Memory that other processes can map

std::int64_t mapping_granule();
/// Reserves addresses only. Returns null if there are not that many.
std::byte* reserve_addresses(std::int64_t bytes);
void release_addresses(std::byte* address, std::int64_t bytes) noexcept;
/// Maps new memory at `address`, and returns a descriptor by which a peer can map it too.
int map_new(std::byte* address, std::int64_t bytes);
void map_shared(std::byte* address, std::int64_t bytes, int descriptor);
void unmap(std::byte* address, std::int64_t bytes) noexcept;
/// The one mapping or allocation of device memory that holds `address`, or nothing.
std::span<const std::byte> mapping_around(const void* address);

// Streams and events

using OwnedStream = std::shared_ptr<void>;
using Event = std::shared_ptr<void>;

inline Stream stream_of(const OwnedStream& owned) { return Stream::from_handle(owned.get()); }

/// A stream of high priority that does not synchronise with the default stream.
OwnedStream make_stream();
Event make_event();

void record(const Event& event, Stream stream);
void wait(Stream stream, const Event& event);
bool is_complete(const Event& event);
bool is_idle(Stream stream);
void synchronize(Stream stream);
void synchronize_device();

/// The graph capture that `stream` is recording into, or 0.
std::uint64_t capture_id(Stream stream);

/// Holds `stream` until `*word` is not zero, without occupying a multiprocessor.
void wait_until_set(Stream stream, const std::uint64_t* word);

}  // namespace gridloom::device
