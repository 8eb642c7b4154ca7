#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "copy/gpu/launch.hpp"
#include "exchange/route.hpp"
#include "exchange/site.hpp"
#include "group/progress.hpp"

namespace gridloom::exchange {

inline copy::Word load_acquire(const copy::Word& word) {
  return std::atomic_ref(const_cast<copy::Word&>(word)).load(std::memory_order_acquire);
}

inline void store_release(copy::Word& word, copy::Word value) {
  std::atomic_ref(word).store(value, std::memory_order_release);
}

inline bool is_long_wait(double seconds, double timeout) {
  return timeout > 0 && seconds > timeout / copy::gpu::long_waits_per_timeout;
}

/// One host thread's use of a status's `holdup`, which a kernel may be using too.
class HoldupNote {
 public:
  explicit HoldupNote(copy::gpu::Status& status) : word_(status.holdup) {}

  void name(int rank) {
    store_release(word_, static_cast<copy::Word>(rank) + 1);
    is_written_ = true;
  }
  void erase() {
    if (std::exchange(is_written_, false)) store_release(word_, 0);
  }

 private:
  copy::Word& word_;
  bool is_written_ = false;
};

/// What a rank shows its node of one plan.
struct Standing {
  copy::gpu::Status status;
  /// Apart from the status, which peers poll.
  alignas(64) copy::Word calls_begun;
  /// 0 until the rank leaves, and then 1 plus the calls that it has completed.
  copy::Word first_missed_call;
};

/// Whether a plan is sound, on this rank and on its peers.
///
/// Each rank writes only its own verdict, and a rank looks at a peer's only while it waits for that
/// peer. So a failure spreads exactly as far as it must, and spares a slower peer's earlier call.
class Health {
 public:
  /// Collective. Shares the tally of `kin`, if that is given.
  Health(Site& site, const std::string& subject, const Health* kin = nullptr);
  Health(const Health&) = delete;
  Health& operator=(const Health&) = delete;
  ~Health() { holdups_.leave(*this); }

  /// The same on all ranks.
  [[nodiscard]] std::uint64_t plan() const { return plan_; }

  /// Its name and this rank, for messages.
  [[nodiscard]] const std::string& subject() const { return subject_; }

  /// In host memory that the node shares. Null for a rank on another node.
  [[nodiscard]] Standing* standing(int rank) const {
    return reinterpret_cast<Standing*>(block_->part(rank));
  }
  [[nodiscard]] Standing& standing() const { return own_; }
  /// The same.
  [[nodiscard]] copy::gpu::Status* status(int rank) const {
    return reinterpret_cast<copy::gpu::Status*>(block_->part(rank));
  }
  [[nodiscard]] copy::gpu::Status& status() const { return own_.status; }

  /// On a GPU, where kernels note that the plan has failed. Null on the host.
  [[nodiscard]] copy::gpu::Tally* tally() const {
    return reinterpret_cast<copy::gpu::Tally*>(tally_.get());
  }

  /// Notes that the caller has heard of a failure. False if it already had, of this plan or its
  /// kin.
  bool mark_reported() { return !std::exchange(*reported_, true); }

  /// Call `n` is under way from the nth use of this until the next.
  void begin_call() { store_release(own_.calls_begun, ++call_); }
  /// Counts a call that this rank will never make, and so does not wait in for a rank that left.
  void skip_call() { ++call_; }
  /// This rank has done its part of that call or, on a GPU, enqueued all of it.
  void end_call() { ended_ = call_; }
  [[nodiscard]] std::uint64_t calls_ended() const { return ended_; }

  /// For each poll of a call that has waited `idle_seconds` for `peer`. Throws a Failure if a rank
  /// that the call needs has left, and now and then says that a wait without a limit goes on.
  void keep_waiting(int peer, double idle_seconds);

  /// Tells ranks on the network route that this rank will not complete its latest call.
  void notify(std::span<const int> ranks, copy::Verdict verdict) const noexcept {
    notices_.send({plan_, call_, verdict.word()}, ranks);
  }

  /// Throws a Failure if one of `ranks` has said that it will not complete this call.
  void check_notices(std::span<const int> ranks) const;

 private:
  group::Notices& notices_;
  Holdups& holdups_;
  std::uint64_t plan_;
  std::uint64_t call_ = 0;
  std::uint64_t ended_ = 0;
  std::string subject_;
  bool has_timeout_;
  group::Reminder reminder_;
  std::shared_ptr<symmetric::Block> block_;
  Standing& own_;
  device::Buffer tally_;
  std::shared_ptr<bool> reported_;
};

/// The error that `verdict` means on `rank`.
Error explain(copy::Verdict verdict, int rank, double timeout);

}  // namespace gridloom::exchange
