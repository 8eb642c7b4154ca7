#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <random>

namespace gridloom::standin::nvshmem {

/// Holds back this rank's writes, and lets them overtake each other. It is never destroyed.
class Network {
 public:
  using Delivery = std::function<void()>;

  explicit Network(int seed);

  /// Runs `delivery` at the next quiet, or else after a quarter to all of `longest`.
  void post(Delivery delivery, std::chrono::microseconds longest);
  /// Delivers all that is held, in shuffled order.
  void quiet();

 private:
  using Clock = std::chrono::steady_clock;

  [[noreturn]] void deliver_when_due();

  std::mutex mutex_;  ///< Held during a delivery too, so that a quiet waits for it.
  std::condition_variable posted_;
  std::multimap<Clock::time_point, Delivery> held_;
  std::minstd_rand dice_;
};

}  // namespace gridloom::standin::nvshmem
