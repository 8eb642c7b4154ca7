// What tests need from a GPU beyond the library's own device layer. There is one implementation
// for real GPUs and one for the stand-in, which runs streams as threads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <gridloom/stream.hpp>

namespace gridloom::testing::gpu {

/// Whether this is the stand-in.
bool is_stand_in();

/// Managed memory.
std::shared_ptr<std::byte> allocate_managed(std::int64_t bytes);

/// Enqueues a kernel that does nothing for that long.
void delay(Stream stream, double seconds);

/// Holds back a stream, from now until `open` or its own end, without blocking the host.
class Gate {
 public:
  explicit Gate(Stream stream);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();
  void open();

 private:
  Stream stream_;
  std::shared_ptr<std::byte> word_;
};

/// Captures what `enqueue` puts in `stream` as a graph, and returns a function that launches it.
std::function<void(Stream)> capture(Stream stream, const std::function<void()>& enqueue);

/// Free device memory.
std::int64_t free_bytes();

}  // namespace gridloom::testing::gpu
