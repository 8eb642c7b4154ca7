#include "faults/scarcity.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cerrno>
#include <new>
#include <string_view>

namespace {

using gridloom::testing::Scarcity;
using gridloom::testing::scarcity;

bool runs_out() {
  const bool is_due = scarcity.requests_left > 0 && --scarcity.requests_left == 0;
  if (!is_due && !(scarcity.lasts && scarcity.has_run_out)) return false;
  scarcity.has_run_out = true;
  errno = ENOMEM;
  return true;
}

/// The same number in CUDA's runtime, its driver and HIP.
constexpr int gpu_out_of_memory = 2;

int (*create_gpu_memory)(void*, std::size_t, const void*, unsigned long long) = nullptr;

int create_scarce_gpu_memory(void* handle, std::size_t bytes, const void* properties,
                             unsigned long long flags) {
  return runs_out() ? gpu_out_of_memory : create_gpu_memory(handle, bytes, properties, flags);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void* __real__Znwm(std::size_t bytes);
void* __wrap__Znwm(std::size_t bytes) {
  ++scarcity.allocations;
  scarcity.allocated_bytes += bytes;
  if (bytes >= Scarcity::least_bytes && runs_out()) throw std::bad_alloc();
  return __real__Znwm(bytes);
}

void* __real__ZnwmSt11align_val_t(std::size_t bytes, std::align_val_t alignment);
void* __wrap__ZnwmSt11align_val_t(std::size_t bytes, std::align_val_t alignment) {
  if (runs_out()) throw std::bad_alloc();
  return __real__ZnwmSt11align_val_t(bytes, alignment);
}

// An FFT's tiles, and all of the stand-in's private memory.
void* __real_aligned_alloc(std::size_t alignment, std::size_t bytes);
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return runs_out() ? nullptr : __real_aligned_alloc(alignment, bytes);
}

decltype(fallocate) __real_fallocate;
int __wrap_fallocate(int file, int mode, off_t offset, off_t bytes) {
  return runs_out() ? -1 : __real_fallocate(file, mode, offset, bytes);
}

decltype(mmap) __real_mmap;
void* __wrap_mmap(void* address, std::size_t bytes, int access, int flags, int file, off_t offset) {
  if ((flags & MAP_SHARED) != 0 && runs_out()) return MAP_FAILED;
  return __real_mmap(address, bytes, access, flags, file, offset);
}

decltype(madvise) __real_madvise;
int __wrap_madvise(void* address, std::size_t bytes, int advice) {
  constexpr int populate_write = 23;
  return advice == populate_write && runs_out() ? -1 : __real_madvise(address, bytes, advice);
}

// A build has at most one of these.
[[gnu::weak]] int __real_cudaMalloc(void** memory, std::size_t bytes);
int __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  return runs_out() ? gpu_out_of_memory : __real_cudaMalloc(memory, bytes);
}

[[gnu::weak]] int __real_hipMalloc(void** memory, std::size_t bytes);
int __wrap_hipMalloc(void** memory, std::size_t bytes) {
  return runs_out() ? gpu_out_of_memory : __real_hipMalloc(memory, bytes);
}

// CUDA's driver is loaded at run time.
decltype(dlsym) __real_dlsym;
void* __wrap_dlsym(void* library, const char* name) {
  void* const found = __real_dlsym(library, name);
  if (found == nullptr || std::string_view(name) != "cuMemCreate") return found;
  create_gpu_memory = reinterpret_cast<decltype(create_gpu_memory)>(found);
  return reinterpret_cast<void*>(create_scarce_gpu_memory);
}

decltype(connect) __real_connect;
int __wrap_connect(int socket, const sockaddr* address, socklen_t length) {
  if (!scarcity.is_isolated) return __real_connect(socket, address, length);
  errno = EACCES;
  return -1;
}
}
// NOLINTEND(readability-identifier-naming)
