#pragma once

#include <algorithm>
#include <vector>

namespace gridloom::executor {

/// Calls that share something take turns at it. All ranks start plans in the same order, so the
/// oldest call is at the front wherever it queues, and can always finish.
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

}  // namespace gridloom::executor
