#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "copy/signals.hpp"
#include "group/notices.hpp"

namespace gridloom::exchange {

class Health;

/// Who holds up whom, over all the plans of a context. The peer that a call waits for may be sound,
/// and itself wait for a lost rank in another plan.
///
/// The ranks of a node read that from each other's statuses. *Neighbours*, which are a rank's
/// network peers in any plan, get notices. Only long waits and failures come here.
class Holdups {
 public:
  /// `id` is the same on all ranks, and is no plan's.
  Holdups(group::Notices& notices, std::uint64_t id, int rank, double timeout)
      : notices_(notices), id_(id), rank_(rank), timeout_(timeout) {}

  void enter(const Health& plan, std::vector<int> network_peers);
  void leave(const Health& plan) noexcept;

  /// Takes in what the neighbours have said.
  void listen() noexcept;
  /// `verdict`, with the rank behind its culprit if there is one. Any thread may call this.
  [[nodiscard]] copy::Verdict trace(copy::Verdict verdict) const noexcept;
  /// Whom this rank's status should name while it waits for `peer`. The node's other ranks may not
  /// hear from a peer on another node, so for that it is the rank behind it.
  [[nodiscard]] int name_for(const Health& plan, int peer);

  /// For the host's waits to call. Now and then it tells the neighbours who holds this rank up.
  void spread();
  /// Tells them for good, if that is why `plan` has failed.
  void spread_failure(const Health& plan, copy::Verdict verdict) const noexcept;

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  /// The ranks that `rank` is known to wait for, or to have lost.
  [[nodiscard]] std::vector<int> holding_up(int rank) const;
  /// The nearest of those, or of theirs in turn, that waits for nobody. -1 if there are none.
  [[nodiscard]] int behind(int rank) const;
  [[nodiscard]] std::vector<int> neighbours_but(int rank) const;

  struct Entry {
    const Health* plan;
    std::vector<int> network_peers;
  };

  group::Notices& notices_;
  std::uint64_t id_;
  int rank_;
  Seconds timeout_;
  Clock::time_point last_spread_;

  /// Keeps the watchdog's `trace` from the context's thread, which alone changes these.
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::multimap<int, int> heard_;  ///< A neighbour, and a rank that holds it up.
};

}  // namespace gridloom::exchange
