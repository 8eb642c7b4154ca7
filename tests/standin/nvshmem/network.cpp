#include "standin/nvshmem/network.hpp"

#include <thread>

#include "standin/model.hpp"
#include "standin/processes.hpp"

namespace gridloom::standin::nvshmem {

Promises Promises::now() {
  const std::string transport = text_of("NVSHMEM_REMOTE_TRANSPORT", "ibrc");
  const bool is_ibrc = transport == "ibrc" && setting("NVSHMEM_IB_ENABLE_IBGDA", 0) == 0;
  return {.orders_posts = is_ibrc && setting("NVSHMEM_IB_NUM_RC_PER_DEVICE", 1) == 1,
          .quiet_lands = transport != "libfabric",
          .hides_data = model() == Model::ampere || model() == Model::grace,
          .flushes = is_ibrc && model() != Model::grace && setting("NVSHMEM_BYPASS_FLUSH", 0) == 0};
}

Network::Network(int seed) : dice_(seed + 1) {
  std::thread([this] { deliver_when_due(); }).detach();
}

void Network::post(Delivery delivery, std::chrono::microseconds longest,
                   std::optional<int> lingers) {
  const std::lock_guard lock(mutex_);
  std::uniform_int_distribution delay(longest.count() / 4, longest.count());
  held_.emplace(Clock::now() + std::chrono::microseconds(delay(dice_)),
                Held{std::move(delivery), lingers});
  posted_.notify_one();
}

void Network::quiet() { deliver_those(std::nullopt); }
void Network::fence(int peer) { deliver_those(peer); }

// The random delays have already shuffled them.
void Network::deliver_those(std::optional<int> lingering) {
  const std::lock_guard lock(mutex_);
  std::erase_if(held_, [&](const auto& entry) {
    if (entry.second.lingers == lingering) entry.second.deliver();
    return entry.second.lingers == lingering;
  });
}

void Network::deliver_all() {
  const std::lock_guard lock(mutex_);
  for (const auto& [due, held] : held_) held.deliver();
  held_.clear();
}

void Network::deliver_when_due() {
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [&] { return !held_.empty(); });
    if (const Clock::time_point due = held_.begin()->first; due > Clock::now()) {
      posted_.wait_until(lock, due);
    } else {
      held_.extract(held_.begin()).mapped().deliver();
    }
  }
}

}  // namespace gridloom::standin::nvshmem
