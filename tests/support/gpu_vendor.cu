// The tests' GPU helpers on a real GPU, of either vendor.
#include <atomic>
#include <kernel_dialect.hpp>

#include "device/runtime.hpp"
#include "support/gpu.hpp"

namespace gridloom::testing::gpu {
namespace {

using device::native;

std::uint64_t* as_word(const std::shared_ptr<std::byte>& memory) {
  return reinterpret_cast<std::uint64_t*>(memory.get());
}

template <class T, class Destroy>
std::shared_ptr<T> own(T* handle, Destroy destroy) {
  return {handle, destroy};
}

__global__ void idle(std::uint64_t nanoseconds) {
  const std::uint64_t end = device::now_ns() + nanoseconds;
  while (device::now_ns() < end) {
  }
}

}  // namespace

bool is_stand_in() { return false; }

std::shared_ptr<std::byte> allocate_managed(std::int64_t bytes) {
  void* memory = nullptr;
  GRIDLOOM_CALL(MallocManaged, &memory, bytes);
  return {static_cast<std::byte*>(memory), VENDOR(Free)};
}

void delay(Stream stream, double seconds) {
  device::launch_kernel(idle, {1, 1}, stream, static_cast<std::uint64_t>(seconds * 1e9));
}

Gate::Gate(Stream stream) : stream_(stream), word_(device::allocate_pinned(sizeof(std::uint64_t))) {
  *as_word(word_) = 0;
  device::wait_until_set(stream, as_word(word_));
}

Gate::~Gate() {
  open();
  // The word must outlive the wait on it.
  static_cast<void>(VENDOR(StreamSynchronize)(native(stream_)));
}

void Gate::open() { std::atomic_ref<std::uint64_t>(*as_word(word_)).store(1); }

std::function<void(Stream)> capture(Stream stream, const std::function<void()>& enqueue) {
  // The global mode is the strictest: it also forbids unsafe calls from other threads.
  GRIDLOOM_CALL(StreamBeginCapture, native(stream), VENDOR(StreamCaptureModeGlobal));
  VENDOR(Graph_t) graph = nullptr;
  try {
    enqueue();
  } catch (...) {
    if (VENDOR(StreamEndCapture)(native(stream), &graph) == VENDOR(Success))
      own(graph, VENDOR(GraphDestroy));
    throw;
  }
  GRIDLOOM_CALL(StreamEndCapture, native(stream), &graph);

  VENDOR(GraphExec_t) handle = nullptr;
  const auto captured = own(graph, VENDOR(GraphDestroy));
  GRIDLOOM_CALL(GraphInstantiateWithFlags, &handle, graph, 0);
  const auto executable = own(handle, VENDOR(GraphExecDestroy));
  return
      [executable](Stream target) { GRIDLOOM_CALL(GraphLaunch, executable.get(), native(target)); };
}

std::int64_t free_bytes() { return device::free_bytes(); }

}  // namespace gridloom::testing::gpu
