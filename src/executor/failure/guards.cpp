#include "executor/failure/guards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <utility>

namespace gridloom::executor {

namespace gpu = kernels::gpu;
using kernels::FailureCode;
using kernels::MappedPeer;
using kernels::Word;

double Stopwatch::seconds_at(Word value) {
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(value_, value) != value) since_ = now;
  return std::chrono::duration<double>(now - since_).count();
}

void WaitGuard::add(std::vector<MappedPeer> peers) {
  const std::lock_guard lock(mutex_);
  slices_.push_back(std::move(peers));
}

void WaitGuard::look() {
  const std::lock_guard lock(mutex_);
  if (slices_.empty()) return;
  if (load_acquire(status_.code) == 0) {
    const Word code = judge();
    if (code == 0) return;
    store_release(status_.code, code);
  }
  // The kernel behind each wait reads the failure code first, so it trusts none of these.
  for (const std::vector<MappedPeer>& peers : slices_) {
    for (const MappedPeer& peer : peers) {
      store_release(peer.mine->destinations[0], ~Word{0});
      store_release(peer.mine->arrived, ~Word{0});
    }
  }
}

Word WaitGuard::judge() {
  const Word progress = load_acquire(status_.progress);
  const gpu::Progress at = gpu::Progress::from(progress);
  const double waited = stopwatch_.seconds_at(progress);
  const bool late = waited > timeout_ && timeout_ > 0;
  const bool is_long = is_long_wait(waited, timeout_);
  if (!is_long) wait_note_.erase();
  const auto is_awaited = [&](const MappedPeer& peer) {
    if (at.awaited == gpu::ready_signals) {
      return peer.sends && load_acquire(peer.mine->destinations[0]) == 0;
    }
    return at.awaited == gpu::arrived_signals && peer.receives &&
           load_acquire(peer.mine->arrived) == 0;
  };

  Word code = 0;
  for (const MappedPeer& peer : slices_[at.slice]) {
    const Word theirs = load_acquire(*peer.code);  // First: it may be about a later call.
    if (!is_awaited(peer)) continue;
    if (is_long) wait_note_.name(peer.label);
    if (theirs != 0) code = theirs;
    if (late && code == 0) code = FailureCode{FailureCode::absent, peer.label}.word();
  }
  // The kernel reports before it clears a word, so a cleared one is not taken for a missing one.
  return load_acquire(status_.progress) == progress ? code : 0;
}

void mark_failed(gpu::Status& status, FailureCode code) {
  Word sound = 0;
  std::atomic_ref(status.code).compare_exchange_strong(sound, code.word());
}

void VendorGuard::look() {
  const Word heartbeat = load_acquire(status_.heartbeat);
  const double waited = stopwatch_.seconds_at(heartbeat);
  if (heartbeat % 2 == 0) return;
  // The direct route runs under the same heartbeat, and its own waits must time out first.
  if (aborted_at_) {
    const std::chrono::duration<double> since = std::chrono::steady_clock::now() - *aborted_at_;
    constexpr double seconds_to_abort = 10;
    if (std::min(since.count(), waited) > timeout_ + seconds_to_abort) end_job();
    return;
  }

  const bool is_overdue = timeout_ > 0 && waited > 2 * timeout_ + 1;
  if (abortable_ == nullptr) {
    if (is_overdue) end_job();
  } else if (is_overdue || abortable_->has_failed()) {
    mark_failed(status_,
                {is_overdue ? FailureCode::unanswered : FailureCode::transport_failed, rank_});
    abortable_->abort();
    aborted_at_ = std::chrono::steady_clock::now();
  }
}

void VendorGuard::end_job() const {
  const Word code = load_acquire(status_.code);
  const std::string cause = code != 0 ? explain(FailureCode::from(code), -1, timeout_).what()
                                      : fmt::format(
                                            "a peer did not make the same call within twice the "
                                            "timeout (GRIDLOOM_TIMEOUT is {} s here)",
                                            timeout_);
  fmt::print(stderr,
             "gridloom: {} on rank {}: {}. This transport's wait cannot be released, so the job "
             "ends.\n",
             subject_, rank_, cause);
  std::_Exit(EXIT_FAILURE);
}

ExitGuard::ExitGuard(const Resources& resources, const gpu::Status& status, const std::string& plan)
    : rank_(resources.world.rank()),
      timeout_(*resources.options.timeout),
      subject_(fmt::format("{} on rank {}", plan, rank_)) {
  if (!resources.on_device()) return;
  watch_.emplace([this, &status, &wait_graph = resources.wait_graph] {
    judge(wait_graph.trace(FailureCode::from(load_acquire(status.code))));
  });
}

void ExitGuard::judge(FailureCode code) const {
  const bool is_own_doing = code.culprit == rank_ && (code.cause == FailureCode::refused ||
                                                      code.cause == FailureCode::abandoned ||
                                                      code.cause == FailureCode::broken);
  if (code.cause == FailureCode::none || is_own_doing) return;
  fmt::print(stderr, "gridloom: {}: {}. The job ends.\n", subject_,
             explain(code, rank_, timeout_).what());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gridloom::executor
