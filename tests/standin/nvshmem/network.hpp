#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>

namespace gridloom::standin::nvshmem {

/// What NVSHMEM does on the network and the GPU that the environment names, at the time of a call.
struct Promises {
  /// The signal of a non-blocking put follows its data: InfiniBand, with one queue pair.
  bool orders_posts;
  /// After a quiet, a put without a signal has landed. libfabric has then only sent it.
  bool quiet_lands;
  bool hides_data;  ///< Until the receiver flushes.
  /// A barrier, and a wait on a plain word, flush. A wait on a signal never does.
  bool flushes;

  static Promises now();
};

/// Holds back this rank's writes, and lets them overtake each other. It is never destroyed.
class Network {
 public:
  using Delivery = std::function<void()>;

  explicit Network(int seed);

  /// Runs `delivery` after a quarter to all of `longest`, or at a quiet. One that `lingers` on its
  /// way to a rank waits for a fence to that rank instead.
  void post(Delivery delivery, std::chrono::microseconds longest, std::optional<int> lingers = {});
  /// These deliver in shuffled order.
  void quiet();
  void fence(int peer);
  void deliver_all();

 private:
  using Clock = std::chrono::steady_clock;

  struct Held {
    Delivery deliver;
    std::optional<int> lingers;
  };

  void deliver_those(std::optional<int> lingering);
  [[noreturn]] void deliver_when_due();

  std::mutex mutex_;  ///< Held during a delivery too, so that a quiet waits for it.
  std::condition_variable posted_;
  std::multimap<Clock::time_point, Held> held_;
  std::minstd_rand dice_;
};

}  // namespace gridloom::standin::nvshmem
