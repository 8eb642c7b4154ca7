// Device memory for a GPU that is not there: host memory, and a list of which counts as what.
#include "standin/memory.hpp"

#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "device/flush.hpp"
#include "standin/hooks.hpp"
#include "standin/model.hpp"
#include "standin/processes.hpp"
#include "standin/streams.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "symmetric/pages.hpp"

namespace gridloom::standin {
namespace {

using device::Location;

struct Atlas {
  struct Range {
    std::int64_t bytes;
    Location::Kind kind;
    bool is_a_peers = false;
    /// For pinned memory: where kernels find it, if that is elsewhere.
    std::byte* alias = nullptr;
  };

  void add(const std::byte* start, const Range& range) {
    const std::lock_guard lock(mutex);
    ranges[start] = range;
  }

  void remove(const std::byte* start) {
    const std::lock_guard lock(mutex);
    ranges.erase(start);
  }

  /// The range that holds `address`, and its start, which is null if there is none.
  std::pair<const std::byte*, Range> around(const void* address) {
    const auto* at = static_cast<const std::byte*>(address);
    const std::lock_guard lock(mutex);
    const auto next = ranges.upper_bound(at);
    if (next == ranges.begin()) return {};
    const auto& [start, range] = *std::prev(next);
    if (at >= start + range.bytes) return {};
    return {start, range};
  }

  std::mutex mutex;
  std::map<const std::byte*, Range> ranges;
  std::unique_ptr<symmetric::Pages> pages = symmetric::host_pages(false);
};

Atlas& atlas() {
  static auto* const only = new Atlas;
  return *only;
}

const bool is_amd = model() == Model::amd;
std::atomic<void (*)()> reveal_writes = nullptr;

void flush(Model gpu) {
  if (gpu != Model::grace && reveal_writes != nullptr) reveal_writes.load()();
}

/// "all" if there are no virtual memory mappings, or the one rank that cannot map its peers.
std::string unmappable() { return text_of("GRIDLOOM_STANDIN_UNMAPPABLE"); }

}  // namespace

device::Buffer allocate_as(Location::Kind kind, std::int64_t bytes) {
  auto* start = static_cast<std::byte*>(std::aligned_alloc(256, round_up(bytes + 1, 256)));
  if (start == nullptr) fail(ErrorKind::out_of_memory, "the stand-in is out of memory");
  atlas().add(start, {bytes, kind});
  return {start, [](std::byte* memory) {
            device::synchronize_device();  // As freeing does on a GPU.
            atlas().remove(memory);
            std::free(memory);
          }};
}

std::int64_t used_bytes() {
  const std::lock_guard lock(atlas().mutex);
  std::int64_t total = 0;
  for (const auto& [start, range] : atlas().ranges) total += range.bytes;
  return total;
}

void check_read(const void* word) {
  if (is_amd && atlas().around(word).second.alias != nullptr) {
    die("a kernel used the host's address of pinned memory");
  }
}

void check_store(const void* word) {
  check_read(word);
  if (is_amd && atlas().around(word).second.is_a_peers) {
    die("a kernel signalled through a peer's device memory, where no running kernel would see it");
  }
}

}  // namespace gridloom::standin

void gridloom_standin_mark_device(const std::byte* start, std::int64_t bytes) {
  gridloom::standin::atlas().add(start, {bytes, gridloom::device::Location::device});
}

void gridloom_standin_unmark(const std::byte* start) { gridloom::standin::atlas().remove(start); }
std::int64_t gridloom_standin_free_bytes() { return gridloom::device::free_bytes(); }
void gridloom_standin_on_flush(void (*reveal)()) { gridloom::standin::reveal_writes = reveal; }

namespace gridloom::device {

using standin::atlas;
using standin::Model;

std::string built_with() { return "a stand-in on the CPU"; }
std::string why_unavailable() { return ""; }
int count() { return 1; }
int current() { return 0; }

void select(int ordinal) {
  if (ordinal != 0) fail(ErrorKind::system, "the stand-in has no GPU {}", ordinal);
}

Properties properties(int /*ordinal*/) {
  const Model model = standin::model();
  const bool is_own = standin::setting("GRIDLOOM_STANDIN_OWN_GPUS", 0) == 1;
  return {.name = "stand-in",
          .identity = is_own ? static_cast<std::uint64_t>(getpid()) : 1,
          .multiprocessors = 1,
          .shared_bytes = standin::shared_bytes(),
          .capability = model == Model::ampere ? 80 : 90,
          .memory_bytes = atlas().pages->capacity(),
          .concurrent_processes = standin::setting("GRIDLOOM_STANDIN_TIME_SLICED", 0) != 1,
          .is_amd = standin::is_amd,
          .chip_to_chip = model == Model::grace,
          .write_ordering = model == Model::ampere ? 0 : 100};
}

Location locate(const void* address) {
  const auto [start, range] = atlas().around(address);
  return start != nullptr ? Location{range.kind, 0} : Location{};
}

std::int64_t free_bytes() { return atlas().pages->capacity() - standin::used_bytes(); }
Buffer allocate(std::int64_t bytes) { return standin::allocate_as(Location::device, bytes); }
Buffer allocate_pinned(std::int64_t bytes) { return standin::allocate_as(Location::host, bytes); }

void pin(std::byte* host, std::int64_t bytes) {
  // An old size of 0 maps the same shared pages once more.
  void* alias = standin::is_amd ? mremap(host, 0, bytes, MREMAP_MAYMOVE) : nullptr;
  if (alias == MAP_FAILED) fail_with_errno("pinning memory");
  atlas().add(host, {bytes, Location::host, false, static_cast<std::byte*>(alias)});
}

void unpin(std::byte* host) noexcept {
  const auto [start, range] = atlas().around(host);
  if (range.alias != nullptr) munmap(range.alias, range.bytes);
  atlas().remove(host);
}

void* address_for_kernels(const void* pinned) {
  const auto [start, range] = atlas().around(pinned);
  if (start == nullptr || range.kind != Location::host) {
    fail(ErrorKind::system, "the address is not in pinned memory");
  }
  if (range.alias == nullptr) return const_cast<void*>(pinned);
  return range.alias + (static_cast<const std::byte*>(pinned) - start);
}

void copy(void* to, const void* from, std::int64_t bytes, Stream stream) {
  if (bytes > 0) standin::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

void fill_zero(void* to, std::int64_t bytes, Stream stream) {
  if (bytes > 0) standin::enqueue(stream, [=] { std::memset(to, 0, bytes); });
}

std::int64_t mapping_granule() {
  if (standin::unmappable() == "all") {
    fail(ErrorKind::unsupported, "the stand-in was told to have no virtual memory mappings");
  }
  return 64 * kib;
}

void flush_network_writes() { standin::flush(standin::model()); }

void flush_network_writes(Stream stream) {
  standin::enqueue(stream, [gpu = standin::model()] { standin::flush(gpu); });
}

std::byte* reserve_addresses(std::int64_t bytes) { return atlas().pages->reserve(bytes); }

void release_addresses(std::byte* address, std::int64_t bytes) noexcept {
  atlas().pages->release(address, bytes);
}

int map_new(std::byte* address, std::int64_t bytes) {
  const Descriptor shared = atlas().pages->map_new(address, bytes);
  std::memset(address, 0xcd, bytes);  // A GPU does not promise zeros.
  atlas().add(address, {bytes, Location::device});
  return dup(shared.get());
}

void map_shared(std::byte* address, std::int64_t bytes, int descriptor) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (standin::unmappable() == std::to_string(rank)) {
    fail(ErrorKind::system, "the stand-in was told that this rank cannot see its peers' GPUs");
  }
  atlas().pages->map_shared(address, bytes, Descriptor(dup(descriptor)));
  atlas().add(address, {bytes, Location::device, true});
}

void unmap(std::byte* address, std::int64_t bytes) noexcept {
  atlas().remove(address);
  atlas().pages->unmap(address, bytes);
}

std::span<const std::byte> mapping_around(const void* address) {
  const auto [start, range] = atlas().around(address);
  if (range.kind != Location::device) return {};
  return {start, static_cast<std::size_t>(range.bytes)};
}

}  // namespace gridloom::device
