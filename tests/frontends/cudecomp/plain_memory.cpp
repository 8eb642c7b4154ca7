#include "plain_memory.h"

#include <cstdlib>
#include <cstring>
#include <vector>

#include "device/runtime.hpp"

namespace device = gridloom::device;

bool has_gpu() {
  static const bool found = device::why_unavailable().empty();
  return found;
}

void select_gpu(int rank) {
  if (has_gpu()) device::select(rank % device::count());
}

void* plain_memory(size_t bytes) {
  static auto* const kept = new std::vector<device::Buffer>;
  if (!has_gpu()) return std::calloc(bytes + 1, 1);
  return kept->emplace_back(device::allocate(static_cast<std::int64_t>(bytes) + 1)).get();
}

void copy_memory(void* to, const void* from, size_t bytes) {
  if (has_gpu()) {
    device::copy(to, from, static_cast<std::int64_t>(bytes), {});
    device::synchronize({});
  } else if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

void wait_for_default_stream() {
  if (has_gpu()) device::synchronize({});
}
