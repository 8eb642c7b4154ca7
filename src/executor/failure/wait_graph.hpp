#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "executor/failure/watchdog.hpp"
#include "group/notices.hpp"
#include "group/progress.hpp"
#include "kernels/signals.hpp"

namespace gridloom::executor {

class FailureState;

/// Who holds up whom, over all the plans of a context. The peer that a call waits for may be sound,
/// and itself wait for a lost rank in another plan.
///
/// The ranks of a node read that from each other's statuses. *Neighbours*, which are a rank's
/// network peers in any plan, get notices. Only long waits and failures come here.
class WaitGraph {
 public:
  /// `id` is the same on all ranks, and is no plan's. `node` has the ranks with a status here.
  WaitGraph(group::Group& world, group::Notices& notices, std::uint64_t id, std::vector<int> node,
            bool on_device);
  WaitGraph(const WaitGraph&) = delete;
  WaitGraph& operator=(const WaitGraph&) = delete;
  ~WaitGraph() { exit_notices_.set_plans(nullptr); }

  void enter(const FailureState& plan, std::vector<int> network_peers);
  void leave(const FailureState& plan) noexcept;

  /// Takes in what the neighbours have said.
  void listen() noexcept;
  /// `code`, with the rank behind its culprit if there is one. Any thread may call this.
  [[nodiscard]] kernels::FailureCode trace(kernels::FailureCode code) const noexcept;
  /// Whom this rank's status should name while it waits for `peer`. The node's other ranks may not
  /// hear from a peer on another node, so for that it is the rank behind it.
  [[nodiscard]] int name_for(const FailureState& plan, int peer);

  /// For the host's waits to call. Now and then it tells the neighbours who holds this rank up.
  void spread();
  /// Tells them for good, if that is why `plan` has failed.
  void spread_failure(const FailureState& plan, kernels::FailureCode code) const noexcept;

  /// A rank that has left without completing the call in which `plan` waits for `peer`.
  [[nodiscard]] std::optional<int> departed(const FailureState& plan, int peer) const;

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  /// The ranks that `rank` is known to wait for, or to have lost.
  [[nodiscard]] std::vector<int> holding_up(int rank) const;
  /// The nearest of those, or of theirs in turn, that waits for nobody. -1 if there are none.
  [[nodiscard]] int behind(int rank) const;
  [[nodiscard]] std::vector<int> neighbours_but(int rank) const;

  /// This rank leaves. Shows the node which calls it has completed, and returns that for the rest.
  group::PlanCalls notify_peers();
  /// On a GPU the host does not wait, so the watchdog does here what FailureState::keep_waiting
  /// does.
  void watch_node();

  struct Entry {
    const FailureState* plan;
    std::vector<int> network_peers;
  };

  group::ExitNotices& exit_notices_;
  group::Notices& notices_;
  std::uint64_t id_;
  int rank_;
  std::vector<int> node_;
  Seconds timeout_;
  Clock::time_point last_spread_;

  /// Keeps the watchdog's `trace` from the context's thread, which alone changes these.
  mutable std::mutex mutex_;
  std::map<std::uint64_t, Entry> entries_;  ///< By plan.
  std::multimap<int, int> heard_;           ///< A neighbour, and a rank that holds it up.
  bool has_left_ = false;

  // The watchdog's own.
  /// A rank of the node that has made fewer calls of a plan than this one.
  struct Laggard {
    const FailureState* plan = nullptr;
    int rank = 0;
    std::uint64_t calls = 0;
    bool operator==(const Laggard&) const = default;
  } laggard_;
  Clock::time_point lagging_since_;
  Clock::time_point last_look_;
  group::Reminder reminder_;
  std::optional<Watch> watch_;
};

}  // namespace gridloom::executor
