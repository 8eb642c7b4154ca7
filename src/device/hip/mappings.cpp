// GPU memory that other processes can map. Where it is unsupported, a context falls back to a
// private heap and the network route.
#include <memory>
#include <type_traits>

#include "device/hip/vendor.hpp"
#include "device/runtime.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

bool runtime_is_at_least(int major, int minor) {
  int version = 0;
  GRIDLOOM_CALL(RuntimeGetVersion, &version);
  return version >= major * 10'000'000 + minor * 100'000;
}

hipMemAllocationProp shareable() {
  hipMemAllocationProp memory{};
  memory.type = hipMemAllocationTypePinned;
  memory.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
  memory.location.type = hipMemLocationTypeDevice;
  memory.location.id = current();
  return memory;
}

/// Memory lives until its handle is released and its last mapping is gone.
using Handle = std::shared_ptr<std::remove_pointer_t<hipMemGenericAllocationHandle_t>>;

void map(const Handle& handle, std::byte* address, std::int64_t bytes) {
  GRIDLOOM_CALL(MemMap, address, bytes, 0, handle.get(), 0);
  const hipMemAccessDesc access{shareable().location, hipMemAccessFlagsProtReadWrite};
  GRIDLOOM_CALL(MemSetAccess, address, bytes, &access, 1);
}

}  // namespace

std::int64_t mapping_granule() {
  // HIP 5 declares all these calls, but they are not to be relied on there.
  if (!runtime_is_at_least(6, 0)) {
    fail(ErrorKind::unsupported, "sharing GPU memory between processes needs HIP 6");
  }
  const hipMemAllocationProp memory = shareable();
  std::size_t granule = 0;
  GRIDLOOM_CALL(MemGetAllocationGranularity, &granule, &memory,
                hipMemAllocationGranularityRecommended);
  return static_cast<std::int64_t>(granule);
}

std::byte* reserve_addresses(std::int64_t bytes) {
  void* start = nullptr;
  if (hipMemAddressReserve(&start, bytes, mapping_granule(), nullptr, 0) == hipSuccess) {
    return static_cast<std::byte*>(start);
  }
  static_cast<void>(hipGetLastError());
  return nullptr;
}

void release_addresses(std::byte* address, std::int64_t bytes) noexcept {
  static_cast<void>(hipMemAddressFree(address, bytes));
}

int map_new(std::byte* address, std::int64_t bytes) {
  const hipMemAllocationProp memory = shareable();
  hipMemGenericAllocationHandle_t created = nullptr;
  GRIDLOOM_CALL(MemCreate, &created, bytes, &memory, 0);
  const Handle handle(created, hipMemRelease);
  map(handle, address, bytes);
  int descriptor = -1;
  GRIDLOOM_CALL(MemExportToShareableHandle, &descriptor, created, memory.requestedHandleType, 0);
  return descriptor;
}

void map_shared(std::byte* address, std::int64_t bytes, int descriptor) {
  // Newer runtimes take the descriptor as a pointer, as CUDA does, and older ones its address.
  void* shared = runtime_is_at_least(7, 1)
                     ? reinterpret_cast<void*>(static_cast<std::intptr_t>(descriptor))
                     : &descriptor;
  hipMemGenericAllocationHandle_t imported = nullptr;
  GRIDLOOM_CALL(MemImportFromShareableHandle, &imported, shared,
                hipMemHandleTypePosixFileDescriptor);
  map({imported, hipMemRelease}, address, bytes);
}

void unmap(std::byte* address, std::int64_t bytes) noexcept {
  static_cast<void>(hipMemUnmap(address, bytes));
}

std::span<const std::byte> mapping_around(const void* address) {
  void* start = nullptr;
  std::size_t bytes = 0;
  if (hipMemGetAddressRange(&start, &bytes, const_cast<void*>(address)) == hipSuccess) {
    return {static_cast<const std::byte*>(start), bytes};
  }
  static_cast<void>(hipGetLastError());
  return {};
}

}  // namespace gridloom::device
