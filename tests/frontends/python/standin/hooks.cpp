// The stand-in's streams, for cupy.py beside this file.
#include <vector>

#include <gridloom/export.hpp>

#include "device/runtime.hpp"
#include "support/gpu.hpp"

namespace device = gridloom::device;
using gridloom::Stream;

extern "C" {

GRIDLOOM_API void* standin_new_stream() {
  static auto* const all = new std::vector<device::OwnedStream>;
  return all->emplace_back(device::make_stream()).get();
}

GRIDLOOM_API void standin_order(void* earlier, void* later) {
  const device::Event event = device::make_event();
  device::record(event, Stream::from_handle(earlier));
  device::wait(Stream::from_handle(later), event);
}

GRIDLOOM_API void standin_delay(void* stream, double seconds) {
  gridloom::testing::gpu::delay(Stream::from_handle(stream), seconds);
}

GRIDLOOM_API void standin_copy(void* stream, void* to, const void* from, std::int64_t bytes) {
  device::copy(to, from, bytes, Stream::from_handle(stream));
}

GRIDLOOM_API void standin_synchronize(void* stream) {
  device::synchronize(Stream::from_handle(stream));
}
}
