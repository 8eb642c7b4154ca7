// The driver's flush, in stream order. A stream can run a function on the host, but that may not
// call CUDA, so it hands the flush to a thread and waits for it.
#include <fmt/core.h>

#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "device/cuda/vendor.hpp"
#include "device/flush.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

/// One for each GPU. It is never destroyed, because a graph may replay at any time.
class FlushThread {
 public:
  /// Returns once the thread has its GPU, which takes a lock that the program may later hold.
  explicit FlushThread(int gpu) {
    std::thread([this, gpu] { serve(gpu); }).detach();
    flush();
  }

  /// Returns after a flush that began after this call.
  void flush() {
    std::unique_lock lock(mutex_);
    const std::uint64_t mine = ++asked_;
    changed_.notify_all();
    changed_.wait(lock, [&] { return done_ >= mine; });
  }

 private:
  [[noreturn]] void serve(int gpu) try {
    select(gpu);
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [&] { return done_ < asked_; });
      flush_network_writes();
      done_ = asked_;
    }
  } catch (const Error& error) {  // The stream cannot be told, and must not read stale data.
    fmt::print(stderr, "gridloom: {}. The job ends.\n", error.what());
    std::_Exit(EXIT_FAILURE);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t asked_ = 0;
  std::uint64_t done_ = 0;
};

FlushThread& thread_for(int gpu) {
  static std::mutex mutex;
  static auto* const threads = new std::map<int, FlushThread>;
  const std::lock_guard lock(mutex);
  return threads->try_emplace(gpu, gpu).first->second;
}

}  // namespace

void flush_network_writes(Stream stream) {
  GRIDLOOM_CALL(
      LaunchHostFunc, native(stream),
      [](void* thread) { static_cast<FlushThread*>(thread)->flush(); }, &thread_for(current()));
}

}  // namespace gridloom::device
