#include "executor/failure/watchdog.hpp"

#include <chrono>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace gridloom::executor {
namespace {

struct Beat {
  std::mutex mutex;
  std::vector<const Watch*> watches;
  bool patrolled = false;
};

/// Never destroyed, because the thread may still run while the process ends.
Beat& beat() {
  static auto* const only = new Beat;
  return *only;
}

}  // namespace

Watch::Watch(std::function<void()> look) : look_(std::move(look)) {
  const std::lock_guard lock(beat().mutex);
  if (!beat().patrolled) std::thread(patrol).detach();
  beat().patrolled = true;
  beat().watches.push_back(this);
}

Watch::~Watch() {
  const std::lock_guard lock(beat().mutex);
  std::erase(beat().watches, this);
}

void Watch::patrol() {
  while (true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const std::lock_guard lock(beat().mutex);
    beat().patrolled = !beat().watches.empty();
    if (!beat().patrolled) return;
    for (const Watch* watch : beat().watches) watch->look_();
  }
}

}  // namespace gridloom::executor
