#pragma once

#include <cstdint>

#include "device/runtime.hpp"

namespace gridloom::device {

/// Has each use of something wait for the one before, whichever stream that was in. A graph cannot
/// depend on work outside it, so a captured use is ordered only against its own capture.
class StreamOrder {
 public:
  void enter(Stream stream, std::uint64_t capture) const {
    if (capture == 0) {
      wait(stream, live_);
    } else if (capture == capture_) {
      wait(stream, captured_);
    }
  }

  void leave(Stream stream, std::uint64_t capture) {
    record(capture == 0 ? live_ : captured_, stream);
    if (capture != 0) capture_ = capture;
  }

 private:
  Event live_ = make_event();
  Event captured_ = make_event();
  std::uint64_t capture_ = 0;
};

}  // namespace gridloom::device
