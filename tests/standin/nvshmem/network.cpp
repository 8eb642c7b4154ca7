#include "standin/nvshmem/network.hpp"

#include <thread>

namespace gridloom::standin::nvshmem {

Network::Network(int seed) : dice_(seed + 1) {
  std::thread([this] { deliver_when_due(); }).detach();
}

void Network::post(Delivery delivery, std::chrono::microseconds longest) {
  const std::lock_guard lock(mutex_);
  std::uniform_int_distribution delay(longest.count() / 4, longest.count());
  held_.emplace(Clock::now() + std::chrono::microseconds(delay(dice_)), std::move(delivery));
  posted_.notify_one();
}

// The random delays have already shuffled them.
void Network::quiet() {
  const std::lock_guard lock(mutex_);
  for (const auto& [due, deliver] : held_) deliver();
  held_.clear();
}

void Network::deliver_when_due() {
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [&] { return !held_.empty(); });
    if (const Clock::time_point due = held_.begin()->first; due > Clock::now()) {
      posted_.wait_until(lock, due);
    } else {
      held_.extract(held_.begin()).mapped()();
    }
  }
}

}  // namespace gridloom::standin::nvshmem
