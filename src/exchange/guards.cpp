#include "exchange/guards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <utility>

namespace gridloom::exchange {

namespace gpu = copy::gpu;
using copy::Port;
using copy::Verdict;
using copy::Word;

double Stopwatch::seconds_at(Word value) {
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(value_, value) != value) since_ = now;
  return std::chrono::duration<double>(now - since_).count();
}

void WaitGuard::look() {
  if (load_acquire(status_.verdict) == 0) {
    const Word verdict = judge();
    if (verdict == 0) return;
    store_release(status_.verdict, verdict);
  }
  // The kernel behind each wait reads the verdict first, so it trusts none of these.
  for (const Port& port : ports_) {
    store_release(port.mine->landings[0], ~Word{0});
    store_release(port.mine->arrived, ~Word{0});
  }
}

Word WaitGuard::judge() {
  const Word progress = load_acquire(status_.progress);
  const double waited = stopwatch_.seconds_at(progress);
  const bool late = waited > timeout_ && timeout_ > 0;
  const bool is_long = is_long_wait(waited, timeout_);
  if (!is_long) holdup_.erase();
  const auto is_awaited = [&](const Port& port) {
    if (progress % 4 == gpu::ready_signals) {
      return port.sends && load_acquire(port.mine->landings[0]) == 0;
    }
    return progress % 4 == gpu::arrived_signals && port.receives &&
           load_acquire(port.mine->arrived) == 0;
  };

  Word verdict = 0;
  for (const Port& port : ports_) {
    const Word theirs = load_acquire(*port.verdict);  // First: it may be about a later call.
    if (!is_awaited(port)) continue;
    if (is_long) holdup_.name(port.label);
    if (theirs != 0) verdict = theirs;
    if (late && verdict == 0) verdict = Verdict{Verdict::absent, port.label}.word();
  }
  // The kernel reports before it clears a word, so a cleared one is not taken for a missing one.
  return load_acquire(status_.progress) == progress ? verdict : 0;
}

void mark_failed(gpu::Status& status, Verdict verdict) {
  Word sound = 0;
  std::atomic_ref(status.verdict).compare_exchange_strong(sound, verdict.word());
}

void VendorGuard::look() {
  const Word beacon = load_acquire(status_.beacon);
  const double waited = stopwatch_.seconds_at(beacon);
  if (beacon % 2 == 0) return;
  // The direct route runs under the same beacon, and its own waits must time out first.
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
    mark_failed(status_, {is_overdue ? Verdict::unanswered : Verdict::transport_failed, rank_});
    abortable_->abort();
    aborted_at_ = std::chrono::steady_clock::now();
  }
}

void VendorGuard::end_job() const {
  const Word verdict = load_acquire(status_.verdict);
  const std::string cause = verdict != 0 ? explain(Verdict::from(verdict), -1, timeout_).what()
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

ExitGuard::ExitGuard(const Site& site, const gpu::Status& status, const std::string& plan)
    : rank_(site.world.rank()),
      timeout_(*site.options.timeout),
      subject_(fmt::format("{} on rank {}", plan, rank_)) {
  if (!site.on_device()) return;
  watch_.emplace([this, &status, &holdups = site.holdups] {
    judge(holdups.trace(Verdict::from(load_acquire(status.verdict))));
  });
}

void ExitGuard::judge(Verdict verdict) const {
  const bool is_own_doing = verdict.culprit == rank_ && (verdict.cause == Verdict::refused ||
                                                         verdict.cause == Verdict::abandoned ||
                                                         verdict.cause == Verdict::broken);
  if (verdict.cause == Verdict::none || is_own_doing) return;
  fmt::print(stderr, "gridloom: {}: {}. The job ends.\n", subject_,
             explain(verdict, rank_, timeout_).what());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gridloom::exchange
