// The parts of the device layer that need the CUDA driver.
#include "device/cuda/driver.hpp"

#include <array>
#include <cstring>

#include "device/cuda/vendor.hpp"
#include "device/flush.hpp"
#include "device/runtime.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

void check(CUresult code, const char* call) {
  if (code == CUDA_SUCCESS) return;
  const char* text = "unknown error";
  driver().error_string(code, &text);
  fail(code == CUDA_ERROR_OUT_OF_MEMORY ? ErrorKind::out_of_memory : ErrorKind::system,
       "{} failed: {}", call, text != nullptr ? text : "unknown error");
}

CUdeviceptr number(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

/// 0 if the driver is too old to know it.
int attribute(int ordinal, int which) {
  int value = 0;
  driver().attribute(&value, static_cast<CUdevice_attribute>(which), ordinal);
  return value;
}

bool is_driver_loaded() {
  thread_local bool loaded = false;
  thread_local unsigned long long generation = 0;
  if (!loaded && generation != SharedLibrary::generation()) {
    generation = SharedLibrary::generation();
    loaded = !SharedLibrary::loaded_path("libcuda.so").empty();
  }
  return loaded;
}

CUmemAllocationProp shareable() {
  CUmemAllocationProp memory{};
  memory.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  memory.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  memory.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  memory.location.id = current();
  // Without this, no network adapter can reach the memory.
  memory.allocFlags.gpuDirectRDMACapable =
      attribute(memory.location.id, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED);
  return memory;
}

/// Memory lives until its handle is released and its last mapping is gone.
struct Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (value != 0) driver().release(value);
  }

  void map(std::byte* address, std::int64_t bytes) const {
    check(driver().map(number(address), bytes, 0, value, 0), "cuMemMap");
    const CUmemAccessDesc access{shareable().location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    check(driver().set_access(number(address), bytes, &access, 1), "cuMemSetAccess");
  }

  CUmemGenericAllocationHandle value = 0;
};

}  // namespace

const Driver& driver() {
  static const Driver* const loaded = new Driver;  // Still needed while the process ends.
  return *loaded;
}

std::string built_with() {
  return fmt::format("CUDA {}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

std::string why_unavailable() {
  try {
    driver();
    return count() > 0 ? "" : "the CUDA driver sees no GPU";
  } catch (const Error& error) {
    return error.what();
  }
}

Properties properties(int ordinal) {
  constexpr int mps_enabled = 133;  // CU_DEVICE_ATTRIBUTE_MPS_ENABLED, from CUDA 12.3 on.
  count();                          // Starts the driver.
  std::array<char, 256> name{};
  CUuuid uuid{};
  std::size_t memory = 0;
  check(driver().name(name.data(), name.size(), ordinal), "cuDeviceGetName");
  check(driver().uuid(&uuid, ordinal), "cuDeviceGetUuid");
  check(driver().total_memory(&memory, ordinal), "cuDeviceTotalMem");
  std::array<std::uint64_t, 2> halves{};
  std::memcpy(halves.data(), uuid.bytes, sizeof uuid.bytes);
  return {
      .ordinal = ordinal,
      .name = name.data(),
      .identity = halves[0] ^ halves[1],
      .multiprocessors = attribute(ordinal, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .shared_bytes = attribute(ordinal, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .capability = 10 * attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                    attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .memory_bytes = static_cast<std::int64_t>(memory),
      .concurrent_processes = attribute(ordinal, mps_enabled) != 0,
      .chip_to_chip =
          attribute(ordinal, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) != 0,
      .write_ordering = attribute(ordinal, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING)};
}

Location locate(const void* address) {
  if (!is_driver_loaded()) return {};
  unsigned type = 0;
  unsigned managed = 0;
  int ordinal = -1;
  std::array questions{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> answers{&type, &managed, &ordinal};
  if (driver().pointer_attributes(questions.size(), questions.data(), answers.data(),
                                  number(address)) != CUDA_SUCCESS) {
    return {};
  }
  if (managed != 0) return {Location::managed, ordinal};
  return type == CU_MEMORYTYPE_DEVICE ? Location{Location::device, ordinal} : Location{};
}

std::int64_t mapping_granule() {
  const CUmemAllocationProp memory = shareable();
  std::size_t granule = 0;
  check(driver().granularity(&granule, &memory, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
        "cuMemGetAllocationGranularity");
  return static_cast<std::int64_t>(granule);
}

std::byte* reserve_addresses(std::int64_t bytes) {
  CUdeviceptr start = 0;
  if (driver().reserve(&start, bytes, mapping_granule(), 0, 0) != CUDA_SUCCESS) return nullptr;
  return reinterpret_cast<std::byte*>(start);
}

void release_addresses(std::byte* address, std::int64_t bytes) noexcept {
  driver().free_addresses(number(address), bytes);
}

int map_new(std::byte* address, std::int64_t bytes) {
  const CUmemAllocationProp memory = shareable();
  Handle handle;
  check(driver().create(&handle.value, bytes, &memory, 0), "cuMemCreate");
  handle.map(address, bytes);
  int descriptor = -1;
  check(driver().export_handle(&descriptor, handle.value, memory.requestedHandleTypes, 0),
        "cuMemExportToShareableHandle");
  return descriptor;
}

void map_shared(std::byte* address, std::int64_t bytes, int descriptor) {
  Handle handle;
  // The driver takes the descriptor as a pointer.
  void* shared = reinterpret_cast<void*>(static_cast<std::intptr_t>(descriptor));
  check(driver().import_handle(&handle.value, shared, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR),
        "cuMemImportFromShareableHandle");
  handle.map(address, bytes);
}

void unmap(std::byte* address, std::int64_t bytes) noexcept {
  driver().unmap(number(address), bytes);
}

std::span<const std::byte> mapping_around(const void* address) {
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  if (driver().address_range(&start, &bytes, number(address)) != CUDA_SUCCESS) return {};
  return {reinterpret_cast<const std::byte*>(start), bytes};
}

void flush_network_writes() {
  check(driver().flush_writes(CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX,
                              CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER),
        "cuFlushGPUDirectRDMAWrites");
}

void wait_until_set(Stream stream, const std::uint64_t* word) {
  check(driver().wait_value(native(stream), number(word), ~std::uint64_t{0},
                            CU_STREAM_WAIT_VALUE_AND),
        "cuStreamWaitValue64");
}

}  // namespace gridloom::device
