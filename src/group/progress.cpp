#include "group/progress.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <thread>
#include <utility>
#include <vector>

#include "group/caller.hpp"
#include "group/per_thread.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

std::atomic<void (*)() noexcept> service = nullptr;

std::atomic<bool (*)()> interrupt_check = nullptr;

std::atomic<bool> counts_waiting = false;

/// A poll counts as waiting if it ends in a pause.
struct Waiting {
  std::chrono::steady_clock::time_point poll_began = std::chrono::steady_clock::now();
  std::chrono::duration<double> total{};
};

thread_local Waiting waiting;

std::vector<std::weak_ptr<Activity>>& activities() {
  return per_thread<std::vector<std::weak_ptr<Activity>>>();
}

void drop_inactive() {
  std::erase_if(activities(), [](const std::weak_ptr<Activity>& entry) {
    const auto activity = entry.lock();
    return !activity || !activity->is_active();
  });
}

}  // namespace

void enlist(const std::shared_ptr<Activity>& activity) {
  std::erase_if(activities(), [&](const auto& entry) { return entry.lock() == activity; });
  drop_inactive();
  activities().push_back(activity);
}

void delist(const Activity& activity) {
  for (std::weak_ptr<Activity>& entry : activities()) {
    if (entry.lock().get() == &activity) entry.reset();
  }
}

void serve_while_waiting(void (*serve)() noexcept) { service = serve; }

bool advance_all() {
  if (counts_waiting) waiting.poll_began = std::chrono::steady_clock::now();
  drop_deferred();
  if (auto* const serve = service.load()) serve();
  bool moved = false;
  for (const std::weak_ptr<Activity>& entry : activities()) {
    if (const auto activity = entry.lock()) moved |= activity->advance();
  }
  return moved;
}

void complete_all() {
  wait_until([] {
    drop_inactive();
    return activities().empty();
  });
}

double IdleTimer::idle_seconds() {
  constexpr double longest_gap = 0.1;
  const auto now = std::chrono::steady_clock::now();
  const double gap = std::chrono::duration<double>(now - last_poll_).count();
  last_poll_ = now;
  idle_ = polls_++ == 0 ? 0 : idle_ + std::min(gap, longest_gap);
  return idle_;
}

bool Reminder::is_due(double idle_seconds) {
  if (idle_seconds < last_) last_ = 0;
  if (idle_seconds < std::max(first_seconds.load(), 4 * last_)) return false;
  last_ = idle_seconds;
  return true;
}

void remind(const std::string& waiter, double seconds, const std::string& awaited) {
  const std::string line = fmt::format(
      "gridloom: {} has waited {:.0f} s for {}, and goes on waiting (GRIDLOOM_TIMEOUT sets a "
      "limit)\n",
      waiter, seconds, awaited);
  std::fputs(line.c_str(), stderr);
}

void set_interrupt_check(bool (*is_interrupted)()) { interrupt_check = is_interrupted; }

void Interrupts::poll() {
  auto* const is_interrupted = interrupt_check.load();
  if (is_interrupted == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (due_ && now < *due_) return;
  const bool is_first = !std::exchange(due_, now + std::chrono::milliseconds(100));
  if (!is_first && is_interrupted()) fail(ErrorKind::system, "the wait was interrupted");
}

void pause(double idle_seconds) {
  constexpr double spin_for = 5e-6;
  constexpr double yield_for = 5e-3;
  if (idle_seconds > yield_for) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  } else if (idle_seconds > spin_for) {
    std::this_thread::yield();
  }
  if (!counts_waiting) return;
  const auto began = std::exchange(waiting.poll_began, std::chrono::steady_clock::now());
  waiting.total += waiting.poll_began - began;
}

void count_waiting() { counts_waiting = true; }
double seconds_waited() { return waiting.total.count(); }

}  // namespace gridloom::group
