// The stand-in's side of the tests' GPU helpers.
#include "../support/gpu.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "standin/memory.hpp"
#include "standin/streams.hpp"

namespace gridloom::testing::gpu {

bool is_stand_in() { return true; }

std::shared_ptr<std::byte> allocate_managed(std::int64_t bytes) {
  return standin::allocate_as(device::Location::managed, bytes);
}

void delay(Stream stream, double seconds) {
  standin::enqueue(stream,
                   [=] { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); });
}

Gate::Gate(Stream stream) : stream_(stream), word_(std::make_shared<std::byte>()) {
  standin::enqueue(stream_, [word = word_] {
    standin::sleep_until([&] { return std::atomic_ref(*word).load() != std::byte{0}; });
  });
}

Gate::~Gate() { open(); }
void Gate::open() { std::atomic_ref(*word_).store(std::byte{1}); }

std::function<void(Stream)> capture(Stream stream, const std::function<void()>& enqueue) {
  return standin::capture(stream, enqueue);
}

std::int64_t free_bytes() { return device::free_bytes(); }

}  // namespace gridloom::testing::gpu
