// Waiting on the host. Every wait in the library goes through here, which is what lets started
// plans finish in any order.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace gridloom::group {

/// Work that moves only while its thread is inside the library.
class Activity {
 public:
  virtual ~Activity() = default;
  /// Does what can be done without waiting, and says whether that was anything.
  virtual bool advance() noexcept = 0;
  [[nodiscard]] virtual bool is_active() const noexcept = 0;
};

/// Has this thread's waits advance `activity` until it is no longer active.
void enlist(const std::shared_ptr<Activity>& activity);
/// This thread is done with it, so that another may take it over.
void delist(const Activity& activity);

/// Has every thread's waits call `serve` from now on. It is for a transport whose peers need this
/// process to take their writes in. That is not progress: it never puts off a timeout.
void serve_while_waiting(void (*serve)() noexcept);

/// Advances this thread's activities, oldest first, and says whether any moved.
bool advance_all();

/// Advances this thread's activities until none is active. Each must bound its own wait.
void complete_all();

/// Measures how long nothing has happened.
class IdleTimer {
 public:
  void renew() { polls_ = 0; }
  /// Counts one more fruitless poll. Returns the seconds spent polling since the first. Long gaps
  /// between polls are the program's own time, and hardly count.
  double idle_seconds();

 private:
  std::chrono::steady_clock::time_point last_poll_;
  double idle_ = 0;
  long polls_ = 0;
};

/// A wait this long starts to look whether the rank that it waits for has left.
inline constexpr double seconds_before_suspicion = 0.01;

/// Says when a wait without a limit should tell the user that it goes on: after a minute, and then
/// each time that it has lasted four times as long.
class Reminder {
 public:
  static inline std::atomic<double> first_seconds = 60;

  /// A wait that is shorter than at the last use is a new one.
  bool is_due(double idle_seconds);

 private:
  double last_ = 0;  ///< When it was last due.
};

/// Prints that `waiter` has waited that long for `awaited`.
void remind(const std::string& waiter, double seconds, const std::string& awaited);

/// Has every thread's waits ask `is_interrupted`, unless it is null.
void set_interrupt_check(bool (*is_interrupted)());

/// Lets the program end one wait.
class Interrupts {
 public:
  /// Asks the program after each tenth of a second, so a short wait is never cut off. Throws if it
  /// says so.
  void poll();

 private:
  std::optional<std::chrono::steady_clock::time_point> due_;
};

/// One step of a wait that has been fruitless for that long: it spins briefly, then yields, then
/// sleeps, so that ranks which share a core still get on.
void pause(double idle_seconds);

/// Has all threads count, from now on, the time that they spend waiting.
void count_waiting();
/// This thread's time in waits while nothing moved, as far as it was counted.
double seconds_waited();

/// Polls `done` while advancing all activities. Returns false after `timeout` seconds, unless that
/// is 0. Throws if the program interrupts it.
template <class Done>
bool wait_until(const Done& done, double timeout = 0) {
  IdleTimer timer;
  Interrupts interrupts;
  while (!done()) {
    interrupts.poll();
    if (advance_all()) {
      timer.renew();
      continue;
    }
    const double idle = timer.idle_seconds();
    if (timeout > 0 && idle > timeout) return false;
    pause(idle);
  }
  return true;
}

}  // namespace gridloom::group
