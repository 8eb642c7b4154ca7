// How calls that share something take turns at it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "device/runtime.hpp"

namespace gridloom::exchange {

/// On the host: first come, first served. All ranks start plans in the same order, so the oldest
/// call is at the front wherever it queues, and can always finish.
class Queue {
 public:
  Queue() { waiting_.reserve(64); }

  void join(const void* call) { waiting_.push_back(call); }
  void leave(const void* call) noexcept { std::erase(waiting_, call); }

  /// Also true for a call that has not joined.
  [[nodiscard]] bool admits(const void* call) const {
    const auto place = std::find(waiting_.begin(), waiting_.end(), call);
    return place == waiting_.begin() || place == waiting_.end();
  }

 private:
  std::vector<const void*> waiting_;
};

/// On a GPU: each use waits for the one before, whichever stream that was in. A graph cannot depend
/// on work outside it, so a captured use is ordered only against its own capture.
class StreamOrder {
 public:
  void enter(Stream stream, std::uint64_t capture) const {
    if (capture == 0) {
      device::wait(stream, live_);
    } else if (capture == capture_) {
      device::wait(stream, captured_);
    }
  }

  void leave(Stream stream, std::uint64_t capture) {
    device::record(capture == 0 ? live_ : captured_, stream);
    if (capture != 0) capture_ = capture;
  }

 private:
  device::Event live_ = device::make_event();
  device::Event captured_ = device::make_event();
  std::uint64_t capture_ = 0;
};

}  // namespace gridloom::exchange
