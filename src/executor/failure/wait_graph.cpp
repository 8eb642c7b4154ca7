#include "executor/failure/wait_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <set>
#include <utility>

#include "executor/failure/state.hpp"

namespace gridloom::executor {
namespace {

using group::Notices;
using kernels::FailureCode;

// A notice of a wait is repeated while that lasts, and lapses once it ends or its sender is lost.
constexpr int notices_per_timeout = 16;
constexpr int lapses_per_timeout = 2;

/// The other rank for lack of which a plan failed on `rank`, or -1.
int lost_by(int rank, FailureCode code) {
  if (code.behind >= 0 && code.behind != rank) return code.behind;
  return code.cause == FailureCode::absent && code.culprit != rank ? code.culprit : -1;
}

bool has_failed(const SharedStatus& shared) { return load_acquire(shared.status.code) != 0; }

/// Whether the rank of `theirs` has left without completing the latest call of `mine`.
bool has_missed(const SharedStatus& theirs, const SharedStatus& mine) {
  const kernels::Word missed = load_acquire(theirs.first_missed_call);
  return missed != 0 && missed <= load_acquire(mine.calls_begun);
}

}  // namespace

WaitGraph::WaitGraph(group::Group& world, Notices& notices, std::uint64_t id, std::vector<int> node,
                     bool on_device)
    : exit_notices_(world.exit_notices()),
      notices_(notices),
      id_(id),
      rank_(world.rank()),
      node_(std::move(node)),
      timeout_(world.timeout()) {
  if (on_device && node_.size() > 1) watch_.emplace([this] { watch_node(); });
  exit_notices_.set_plans([this] { return notify_peers(); });
}

void WaitGraph::enter(const FailureState& plan, std::vector<int> network_peers) {
  const std::lock_guard lock(mutex_);
  entries_[plan.plan()] = {&plan, std::move(network_peers)};
}

void WaitGraph::leave(const FailureState& plan) noexcept {
  const std::lock_guard lock(mutex_);
  entries_.erase(plan.plan());
}

std::vector<int> WaitGraph::neighbours_but(int rank) const {
  std::set<int> all;
  for (const auto& [plan, entry] : entries_) {
    all.insert(entry.network_peers.begin(), entry.network_peers.end());
  }
  all.erase(rank);
  return {all.begin(), all.end()};
}

void WaitGraph::listen() noexcept try {
  const std::vector<int> neighbours = neighbours_but(rank_);
  if (!neighbours.empty()) notices_.poll();
  std::multimap<int, int> heard;
  for (const int rank : neighbours) {
    const auto hear = [&](const Notices::Received* notice) {
      const int lost = notice != nullptr ? lost_by(rank, FailureCode::from(notice->code)) : -1;
      if (lost >= 0) heard.emplace(rank, lost);
    };
    const Notices::Received* wait = notices_.from(rank, id_);
    if (wait != nullptr && Clock::now() - wait->when < timeout_ / lapses_per_timeout) hear(wait);
    for (const auto& [plan, entry] : entries_) hear(notices_.from(rank, plan));
  }
  const std::lock_guard lock(mutex_);
  heard_.swap(heard);
} catch (const std::exception&) {  // An error then says less.
}

std::vector<int> WaitGraph::holding_up(int rank) const {
  const std::lock_guard lock(mutex_);
  std::vector<int> ranks;
  const auto add = [&](int other) {
    if (other >= 0) ranks.push_back(other);
  };
  for (const auto& [plan, entry] : entries_) {
    const kernels::gpu::Status* status = entry.plan->status(rank);
    if (status == nullptr) break;
    add(static_cast<int>(load_acquire(status->waits_for)) - 1);
    add(lost_by(rank, FailureCode::from(load_acquire(status->code))));
  }
  const auto said = heard_.equal_range(rank);
  std::for_each(said.first, said.second, [&](const auto& pair) { add(pair.second); });
  return ranks;
}

int WaitGraph::behind(int rank) const {
  std::vector<int> queue = holding_up(rank);
  if (queue.empty()) return -1;
  std::set<int> seen{rank};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    if (!seen.insert(queue[next]).second) continue;
    const std::vector<int> further = holding_up(queue[next]);
    if (further.empty() && queue[next] != rank_) return queue[next];
    queue.insert(queue.end(), further.begin(), further.end());
  }
  // They wait in a circle, or one was lost in a long wait and still seems to be in it.
  return queue.front();
}

FailureCode WaitGraph::trace(FailureCode code) const noexcept try {
  const bool may_be_sound = code.cause == FailureCode::absent ||
                            code.cause == FailureCode::abandoned || code.cause == FailureCode::left;
  if (may_be_sound && code.behind < 0) code.behind = behind(code.culprit);
  return code;
} catch (const std::exception&) {
  return code;
}

int WaitGraph::name_for(const FailureState& plan, int peer) {
  if (plan.status(peer) != nullptr) return peer;
  listen();
  const int other = behind(peer);
  return other >= 0 && other != rank_ ? other : peer;
}

void WaitGraph::spread() {
  const Clock::time_point now = Clock::now();
  if (timeout_ == Seconds::zero() || now - last_spread_ < timeout_ / notices_per_timeout) return;
  last_spread_ = now;
  if (holding_up(rank_).empty()) return;
  listen();
  const int lost = behind(rank_);
  if (lost < 0) return;
  notices_.send({id_, Notices::passing, FailureCode{FailureCode::absent, lost}.word()},
                neighbours_but(lost));
}

void WaitGraph::spread_failure(const FailureState& plan, FailureCode code) const noexcept try {
  const int lost = lost_by(rank_, code);
  if (lost >= 0) plan.notify(neighbours_but(lost), code);
} catch (const std::exception&) {  // The neighbours' errors then say less.
}

// The peers of a plan that has failed know a better reason.
group::PlanCalls WaitGraph::notify_peers() {
  const std::lock_guard lock(mutex_);
  has_left_ = true;
  group::PlanCalls calls{neighbours_but(rank_), {}};
  for (const auto& [plan, entry] : entries_) {
    if (has_failed(entry.plan->shared())) continue;
    store_release(entry.plan->shared().first_missed_call, entry.plan->calls_ended() + 1);
    if (!entry.network_peers.empty()) calls.completed[plan] = entry.plan->calls_ended();
  }
  return calls;
}

// The direct route still works once all ranks have finalised MPI, and so have all left.
std::optional<int> WaitGraph::departed(const FailureState& plan, int peer) const {
  if (has_left_) return std::nullopt;
  const SharedStatus* const theirs = plan.shared(peer);
  if (theirs != nullptr && has_missed(*theirs, plan.shared())) return peer;

  // Messages share slots, so one for a rank that has left can hold up those for any other.
  const std::vector<int>& network_peers = entries_.at(plan.plan()).network_peers;
  if (!network_peers.empty()) exit_notices_.listen();
  for (const int rank : network_peers) {
    const auto calls = exit_notices_.calls_of(rank, plan.plan());
    if (calls && *calls < plan.shared().calls_begun) return rank;
  }
  return std::nullopt;
}

void WaitGraph::watch_node() {
  const Clock::time_point now = Clock::now();
  if (now - last_look_ < std::chrono::milliseconds(250)) return;
  last_look_ = now;
  const std::lock_guard lock(mutex_);
  if (has_left_) return;

  Laggard laggard;
  for (const auto& [plan, entry] : entries_) {
    const SharedStatus& mine = entry.plan->shared();
    if (has_failed(mine)) continue;
    for (const int rank : node_) {
      SharedStatus& theirs = *entry.plan->shared(rank);
      const kernels::Word calls = load_acquire(theirs.calls_begun);
      if (has_missed(theirs, mine) && !has_failed(theirs)) {
        // Kernels wait for its signal or its failure code, which it is no longer there to give.
        store_release(theirs.status.code, FailureCode{FailureCode::left, rank}.word());
      } else if (laggard.plan == nullptr && calls < load_acquire(mine.calls_begun)) {
        laggard = {entry.plan, rank, calls};
      }
    }
  }

  if (std::exchange(laggard_, laggard) != laggard) lagging_since_ = now;
  const double seconds = Seconds(now - lagging_since_).count();
  if (timeout_ != Seconds::zero() || laggard.plan == nullptr || !reminder_.is_due(seconds)) return;
  group::remind(laggard.plan->subject(), seconds, fmt::format("rank {}", laggard.rank));
}

}  // namespace gridloom::executor
