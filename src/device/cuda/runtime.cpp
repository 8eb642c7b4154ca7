// The parts of the device layer that the CUDA runtime provides.
#include "device/runtime.hpp"

#include "device/cuda/check.hpp"
#include "device/cuda/driver.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

cudaEvent_t native(const Event& event) { return static_cast<cudaEvent_t>(event.get()); }

bool is_done(cudaError_t code, const char* call) {
  if (code != cudaErrorNotReady) check(code, call);
  return code == cudaSuccess;
}

}  // namespace

void check(cudaError_t code, const char* call) {
  if (code == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());
  fail(code == cudaErrorMemoryAllocation ? ErrorKind::out_of_memory : ErrorKind::system,
       "{} failed: {}", call, cudaGetErrorString(code));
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

int count() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "cudaGetDeviceCount");
  return devices;
}

void select(int ordinal) { check(cudaSetDevice(ordinal), "cudaSetDevice"); }

int current() {
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "cudaGetDevice");
  return ordinal;
}

std::int64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(free);
}

Buffer allocate(std::int64_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return {static_cast<std::byte*>(memory), cudaFree};
}

Buffer allocate_pinned(std::int64_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped | cudaHostAllocPortable),
        "cudaHostAlloc");
  return {static_cast<std::byte*>(memory), cudaFreeHost};
}

void pin(std::byte* host, std::int64_t bytes) {
  check(cudaHostRegister(host, bytes, cudaHostRegisterMapped), "cudaHostRegister");
  void* mapped = nullptr;
  check(cudaHostGetDevicePointer(&mapped, host, 0), "cudaHostGetDevicePointer");
  if (mapped != host) fail(ErrorKind::unsupported, "this GPU cannot use the host's addresses");
}

void unpin(std::byte* host) noexcept {
  if (cudaHostUnregister(host) != cudaSuccess) static_cast<void>(cudaGetLastError());
}

void copy(void* to, const void* from, std::int64_t bytes, Stream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native(stream)), "cudaMemcpyAsync");
}

void fill_zero(void* to, std::int64_t bytes, Stream stream) {
  check(cudaMemsetAsync(to, 0, bytes, native(stream)), "cudaMemsetAsync");
}

OwnedStream make_stream() {
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(nullptr, &highest), "cudaDeviceGetStreamPriorityRange");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest), "cudaStreamCreate");
  return {stream, cudaStreamDestroy};
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate");
  return {event, cudaEventDestroy};
}

void record(const Event& event, Stream stream) {
  check(cudaEventRecord(native(event), native(stream)), "cudaEventRecord");
}

void wait(Stream stream, const Event& event) {
  check(cudaStreamWaitEvent(native(stream), native(event), 0), "cudaStreamWaitEvent");
}

bool is_complete(const Event& event) {
  return is_done(cudaEventQuery(native(event)), "cudaEventQuery");
}

bool is_idle(Stream stream) { return is_done(cudaStreamQuery(native(stream)), "cudaStreamQuery"); }

void synchronize(Stream stream) {
  check(cudaStreamSynchronize(native(stream)), "cudaStreamSynchronize");
}

void synchronize_device() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

std::uint64_t capture_id(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  check(cudaStreamGetCaptureInfo(native(stream), &status, &id), "cudaStreamGetCaptureInfo");
  return status == cudaStreamCaptureStatusNone ? 0 : id + 1;
}

}  // namespace gridloom::device
