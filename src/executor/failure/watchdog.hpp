#pragma once

#include <functional>

namespace gridloom::executor {

/// While it lives, a background thread calls `look` about every 10 ms. That is how waits that only
/// a GPU knows about get a timeout. `look` must call neither MPI nor the GPU runtime, either of
/// which the program may be blocked in.
class Watch {
 public:
  explicit Watch(std::function<void()> look);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  static void patrol();

  std::function<void()> look_;
};

}  // namespace gridloom::executor
