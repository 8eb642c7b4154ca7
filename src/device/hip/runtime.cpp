// The parts of the device layer in which HIP differs from CUDA, apart from mappings.
#include "device/runtime.hpp"

#include <hip/hip_version.h>

#include <array>
#include <functional>
#include <string_view>

#include "device/flush.hpp"
#include "device/hip/vendor.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

hipMemoryType type_of(const hipPointerAttribute_t& pointer) {
#if HIP_VERSION_MAJOR >= 6
  return pointer.type;
#else
  return pointer.memoryType;
#endif
}

bool has_attribute(int ordinal, hipDeviceAttribute_t which) {
  int value = 0;
  GRIDLOOM_CALL(DeviceGetAttribute, &value, which, ordinal);
  return value != 0;
}

/// Not every AMD GPU has a UUID, but each has its own place on the host's bus.
std::uint64_t identity_of(int ordinal) {
  std::array<char, 64> address{};
  GRIDLOOM_CALL(DeviceGetPCIBusId, address.data(), address.size(), ordinal);
  return std::hash<std::string_view>()(address.data());
}

}  // namespace

std::string built_with() {
  return fmt::format("HIP {}.{} (this library has never run on an AMD GPU)", HIP_VERSION_MAJOR,
                     HIP_VERSION_MINOR);
}

std::string why_unavailable() {
  try {
    return count() > 0 ? "" : "HIP sees no GPU";
  } catch (const Error& error) {
    return error.what();
  }
}

Properties properties(int ordinal) {
  hipDeviceProp_t gpu{};
  GRIDLOOM_CALL(GetDeviceProperties, &gpu, ordinal);
  return {.ordinal = ordinal,
          .name = gpu.name,
          .identity = identity_of(ordinal),
          .multiprocessors = gpu.multiProcessorCount,
          .shared_bytes = static_cast<std::int64_t>(gpu.sharedMemPerBlock),
          .capability = 10 * gpu.major + gpu.minor,
          .memory_bytes = static_cast<std::int64_t>(gpu.totalGlobalMem),
          .concurrent_processes = true,  // Each process has hardware queues of its own.
          .is_amd = true,
          .direct_managed_access =
              has_attribute(ordinal, hipDeviceAttributeDirectManagedMemAccessFromHost)};
}

// HIP cannot be asked whether it has started, so here alone this does start the runtime.
Location locate(const void* address) {
  hipPointerAttribute_t pointer{};
  if (hipPointerGetAttributes(&pointer, address) != hipSuccess) {
    static_cast<void>(hipGetLastError());
    return {};
  }
  if (pointer.isManaged != 0) return {Location::managed, pointer.device};
  if (type_of(pointer) == hipMemoryTypeDevice) return {Location::device, pointer.device};
  return {};
}

// The decision on AMD is never this one, but a read-back.
void flush_network_writes() { fail(ErrorKind::unsupported, "HIP has no call that flushes a GPU"); }
void flush_network_writes(Stream /*stream*/) { flush_network_writes(); }

void wait_until_set(Stream stream, const std::uint64_t* word) {
  constexpr std::uint64_t any_bit = ~std::uint64_t{0};
  GRIDLOOM_CALL(StreamWaitValue64, native(stream), const_cast<std::uint64_t*>(word), any_bit,
                hipStreamWaitValueAnd, any_bit);
}

}  // namespace gridloom::device
