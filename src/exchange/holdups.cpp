#include "exchange/holdups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <set>
#include <utility>

#include "exchange/health.hpp"

namespace gridloom::exchange {
namespace {

using copy::Verdict;
using group::Notices;

// A notice of a wait is repeated while that lasts, and lapses once it ends or its sender is lost.
constexpr int notices_per_timeout = 16;
constexpr int lapses_per_timeout = 2;

/// The other rank for lack of which a plan failed on `rank`, or -1.
int lost_by(int rank, Verdict verdict) {
  if (verdict.behind >= 0 && verdict.behind != rank) return verdict.behind;
  return verdict.cause == Verdict::absent && verdict.culprit != rank ? verdict.culprit : -1;
}

bool has_failed(const Standing& standing) { return load_acquire(standing.status.verdict) != 0; }

/// Whether the rank of `theirs` has left without completing the latest call of `mine`.
bool has_missed(const Standing& theirs, const Standing& mine) {
  const copy::Word missed = load_acquire(theirs.first_missed_call);
  return missed != 0 && missed <= load_acquire(mine.calls_begun);
}

}  // namespace

Holdups::Holdups(group::Group& world, Notices& notices, std::uint64_t id, std::vector<int> node,
                 bool on_device)
    : farewells_(world.farewells()),
      notices_(notices),
      id_(id),
      rank_(world.rank()),
      node_(std::move(node)),
      timeout_(world.timeout()) {
  if (on_device && node_.size() > 1) watch_.emplace([this] { watch_node(); });
  farewells_.set_plans([this] { return take_leave(); });
}

void Holdups::enter(const Health& plan, std::vector<int> network_peers) {
  const std::lock_guard lock(mutex_);
  entries_[plan.plan()] = {&plan, std::move(network_peers)};
}

void Holdups::leave(const Health& plan) noexcept {
  const std::lock_guard lock(mutex_);
  entries_.erase(plan.plan());
}

std::vector<int> Holdups::neighbours_but(int rank) const {
  std::set<int> all;
  for (const auto& [plan, entry] : entries_) {
    all.insert(entry.network_peers.begin(), entry.network_peers.end());
  }
  all.erase(rank);
  return {all.begin(), all.end()};
}

void Holdups::listen() noexcept try {
  const std::vector<int> neighbours = neighbours_but(rank_);
  if (!neighbours.empty()) notices_.poll();
  std::multimap<int, int> heard;
  for (const int rank : neighbours) {
    const auto hear = [&](const Notices::Received* notice) {
      const int lost = notice != nullptr ? lost_by(rank, Verdict::from(notice->verdict)) : -1;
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

std::vector<int> Holdups::holding_up(int rank) const {
  const std::lock_guard lock(mutex_);
  std::vector<int> ranks;
  const auto add = [&](int other) {
    if (other >= 0) ranks.push_back(other);
  };
  for (const auto& [plan, entry] : entries_) {
    const copy::gpu::Status* status = entry.plan->status(rank);
    if (status == nullptr) break;
    add(static_cast<int>(load_acquire(status->holdup)) - 1);
    add(lost_by(rank, Verdict::from(load_acquire(status->verdict))));
  }
  const auto said = heard_.equal_range(rank);
  std::for_each(said.first, said.second, [&](const auto& pair) { add(pair.second); });
  return ranks;
}

int Holdups::behind(int rank) const {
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

Verdict Holdups::trace(Verdict verdict) const noexcept try {
  const bool may_be_sound = verdict.cause == Verdict::absent ||
                            verdict.cause == Verdict::abandoned || verdict.cause == Verdict::left;
  if (may_be_sound && verdict.behind < 0) verdict.behind = behind(verdict.culprit);
  return verdict;
} catch (const std::exception&) {
  return verdict;
}

int Holdups::name_for(const Health& plan, int peer) {
  if (plan.status(peer) != nullptr) return peer;
  listen();
  const int other = behind(peer);
  return other >= 0 && other != rank_ ? other : peer;
}

void Holdups::spread() {
  const Clock::time_point now = Clock::now();
  if (timeout_ == Seconds::zero() || now - last_spread_ < timeout_ / notices_per_timeout) return;
  last_spread_ = now;
  if (holding_up(rank_).empty()) return;
  listen();
  const int lost = behind(rank_);
  if (lost < 0) return;
  notices_.send({id_, Notices::passing, Verdict{Verdict::absent, lost}.word()},
                neighbours_but(lost));
}

void Holdups::spread_failure(const Health& plan, Verdict verdict) const noexcept try {
  const int lost = lost_by(rank_, verdict);
  if (lost >= 0) plan.notify(neighbours_but(lost), verdict);
} catch (const std::exception&) {  // The neighbours' errors then say less.
}

// The peers of a plan that has failed know a better reason.
group::PlanCalls Holdups::take_leave() {
  const std::lock_guard lock(mutex_);
  has_left_ = true;
  group::PlanCalls calls{neighbours_but(rank_), {}};
  for (const auto& [plan, entry] : entries_) {
    if (has_failed(entry.plan->standing())) continue;
    store_release(entry.plan->standing().first_missed_call, entry.plan->calls_ended() + 1);
    if (!entry.network_peers.empty()) calls.completed[plan] = entry.plan->calls_ended();
  }
  return calls;
}

// The direct route still works once all ranks have finalised MPI, and so have all left.
std::optional<int> Holdups::departed(const Health& plan, int peer) const {
  if (has_left_) return std::nullopt;
  const Standing* const theirs = plan.standing(peer);
  if (theirs != nullptr && has_missed(*theirs, plan.standing())) return peer;

  // Messages share slots, so one for a rank that has left can hold up those for any other.
  const std::vector<int>& network_peers = entries_.at(plan.plan()).network_peers;
  if (!network_peers.empty()) farewells_.listen();
  for (const int rank : network_peers) {
    const auto calls = farewells_.calls_of(rank, plan.plan());
    if (calls && *calls < plan.standing().calls_begun) return rank;
  }
  return std::nullopt;
}

void Holdups::watch_node() {
  const Clock::time_point now = Clock::now();
  if (now - last_look_ < std::chrono::milliseconds(250)) return;
  last_look_ = now;
  const std::lock_guard lock(mutex_);
  if (has_left_) return;

  Laggard laggard;
  for (const auto& [plan, entry] : entries_) {
    const Standing& mine = entry.plan->standing();
    if (has_failed(mine)) continue;
    for (const int rank : node_) {
      Standing& theirs = *entry.plan->standing(rank);
      const copy::Word calls = load_acquire(theirs.calls_begun);
      if (has_missed(theirs, mine) && !has_failed(theirs)) {
        // Kernels wait for its signal or its verdict, which it is no longer there to give.
        store_release(theirs.status.verdict, Verdict{Verdict::left, rank}.word());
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

}  // namespace gridloom::exchange
