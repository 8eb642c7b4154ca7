// Device memory for a GPU that is not there: host memory, and a list of which counts as what.
#include "standin/memory.hpp"

#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "device/flush.hpp"
#include "standin/hooks.hpp"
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
  };

  void add(const std::byte* start, std::int64_t bytes, Location::Kind kind) {
    const std::lock_guard lock(mutex);
    ranges[start] = {bytes, kind};
  }

  void remove(const std::byte* start) {
    const std::lock_guard lock(mutex);
    ranges.erase(start);
  }

  std::mutex mutex;
  std::map<const std::byte*, Range> ranges;
  std::unique_ptr<symmetric::Pages> pages = symmetric::host_pages(false);
};

Atlas& atlas() {
  static auto* const only = new Atlas;
  return *only;
}

/// "all" if there are no virtual memory mappings, or the one rank that cannot map its peers.
std::string unmappable() {
  const char* text = std::getenv("GRIDLOOM_STANDIN_UNMAPPABLE");
  return text != nullptr ? text : "";
}

}  // namespace

device::Buffer allocate_as(Location::Kind kind, std::int64_t bytes) {
  auto* start = static_cast<std::byte*>(std::aligned_alloc(256, round_up(bytes + 1, 256)));
  if (start == nullptr) fail(ErrorKind::out_of_memory, "the stand-in is out of memory");
  atlas().add(start, bytes, kind);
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

}  // namespace gridloom::standin

void gridloom_standin_mark_device(const std::byte* start, std::int64_t bytes) {
  gridloom::standin::atlas().add(start, bytes, gridloom::device::Location::device);
}

void gridloom_standin_unmark(const std::byte* start) { gridloom::standin::atlas().remove(start); }

namespace gridloom::device {

using standin::atlas;

std::string built_with() { return "a stand-in on the CPU"; }
std::string why_unavailable() { return ""; }
int count() { return 1; }
int current() { return 0; }

void select(int ordinal) {
  if (ordinal != 0) fail(ErrorKind::system, "the stand-in has no GPU {}", ordinal);
}

Properties properties(int /*ordinal*/) {
  const char* sliced = std::getenv("GRIDLOOM_STANDIN_TIME_SLICED");
  return {.name = "stand-in",
          .identity = 1,
          .multiprocessors = 1,
          .capability = 90,
          .memory_bytes = atlas().pages->capacity(),
          .concurrent_processes = sliced == nullptr || std::string(sliced) != "1",
          .write_ordering = 100};
}

Location locate(const void* address) {
  const auto* at = static_cast<const std::byte*>(address);
  const std::lock_guard lock(atlas().mutex);
  auto range = atlas().ranges.upper_bound(at);
  if (range == atlas().ranges.begin()) return {};
  --range;
  return at < range->first + range->second.bytes ? Location{range->second.kind, 0} : Location{};
}

std::int64_t free_bytes() { return atlas().pages->capacity(); }
Buffer allocate(std::int64_t bytes) { return standin::allocate_as(Location::device, bytes); }
Buffer allocate_pinned(std::int64_t bytes) { return standin::allocate_as(Location::host, bytes); }
void pin(std::byte* host, std::int64_t bytes) { atlas().add(host, bytes, Location::host); }
void unpin(std::byte* host) noexcept { atlas().remove(host); }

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

void flush_network_writes() {}  // Host memory is coherent.

std::byte* reserve_addresses(std::int64_t bytes) { return atlas().pages->reserve(bytes); }

void release_addresses(std::byte* address, std::int64_t bytes) noexcept {
  atlas().pages->release(address, bytes);
}

int map_new(std::byte* address, std::int64_t bytes) {
  const Descriptor shared = atlas().pages->map_new(address, bytes);
  std::memset(address, 0xcd, bytes);  // A GPU does not promise zeros.
  atlas().add(address, bytes, Location::device);
  return dup(shared.get());
}

void map_shared(std::byte* address, std::int64_t bytes, int descriptor) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (standin::unmappable() == std::to_string(rank)) {
    fail(ErrorKind::system, "the stand-in was told that this rank cannot see its peers' GPUs");
  }
  atlas().pages->map_shared(address, bytes, Descriptor(dup(descriptor)));
  atlas().add(address, bytes, Location::device);
}

void unmap(std::byte* address, std::int64_t bytes) noexcept {
  atlas().remove(address);
  atlas().pages->unmap(address, bytes);
}

}  // namespace gridloom::device
