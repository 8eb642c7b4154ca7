#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "executor/resources.hpp"
#include "executor/route.hpp"
#include "group/progress.hpp"
#include "kernels/gpu/launch.hpp"

namespace gridloom::executor {

inline kernels::Word load_acquire(const kernels::Word& word) {
  return std::atomic_ref(const_cast<kernels::Word&>(word)).load(std::memory_order_acquire);
}

inline void store_release(kernels::Word& word, kernels::Word value) {
  std::atomic_ref(word).store(value, std::memory_order_release);
}

inline bool is_long_wait(double seconds, double timeout) {
  return timeout > 0 && seconds > timeout / kernels::gpu::long_waits_per_timeout;
}

/// One host thread's use of a status's `waits_for`, which a kernel may be using too.
class WaitNote {
 public:
  explicit WaitNote(kernels::gpu::Status& status) : word_(status.waits_for) {}

  void name(int rank) {
    store_release(word_, static_cast<kernels::Word>(rank) + 1);
    is_written_ = true;
  }
  void erase() {
    if (std::exchange(is_written_, false)) store_release(word_, 0);
  }

 private:
  kernels::Word& word_;
  bool is_written_ = false;
};

/// What a rank shows its node of one plan.
struct SharedStatus {
  kernels::gpu::Status status;
  /// Apart from the status, which peers poll.
  alignas(64) kernels::Word calls_begun;
  /// 0 until the rank leaves, and then 1 plus the calls that it has completed.
  kernels::Word first_missed_call;
};

/// Whether a plan is sound, on this rank and on its peers.
///
/// Each rank writes only its own failure code, and a rank looks at a peer's only while it waits for
/// that peer. So a failure spreads exactly as far as it must, and spares a slower peer's earlier
/// call.
class FailureState {
 public:
  /// Collective.
  FailureState(Resources& resources, const std::string& subject);
  FailureState(const FailureState&) = delete;
  FailureState& operator=(const FailureState&) = delete;
  ~FailureState() { wait_graph_.leave(*this); }

  /// The same on all ranks.
  [[nodiscard]] std::uint64_t plan() const { return plan_; }

  /// Its name and this rank, for messages.
  [[nodiscard]] const std::string& subject() const { return subject_; }

  /// In host memory that the node shares. Null for a rank on another node.
  [[nodiscard]] SharedStatus* shared(int rank) const {
    return reinterpret_cast<SharedStatus*>(block_->part(rank));
  }
  [[nodiscard]] SharedStatus& shared() const { return own_; }
  /// The same.
  [[nodiscard]] kernels::gpu::Status* status(int rank) const {
    return reinterpret_cast<kernels::gpu::Status*>(block_->part(rank));
  }
  [[nodiscard]] kernels::gpu::Status& status() const { return own_.status; }

  /// On a GPU, where kernels note that the plan has failed. Null on the host.
  [[nodiscard]] kernels::gpu::DeviceState* device_state() const {
    return reinterpret_cast<kernels::gpu::DeviceState*>(device_state_.get());
  }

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
  void notify(std::span<const int> ranks, kernels::FailureCode code) const noexcept {
    notices_.send({plan_, call_, code.word()}, ranks);
  }

  /// Throws a Failure if one of `ranks` has said that it will not complete this call.
  void check_notices(std::span<const int> ranks) const;

 private:
  group::Notices& notices_;
  WaitGraph& wait_graph_;
  std::uint64_t plan_;
  std::uint64_t call_ = 0;
  std::uint64_t ended_ = 0;
  std::string subject_;
  bool has_timeout_;
  group::Reminder reminder_;
  std::shared_ptr<symmetric::HeapBlock> block_;
  SharedStatus& own_;
  device::Buffer device_state_;
};

/// The error that `code` means on `rank`.
Error explain(kernels::FailureCode code, int rank, double timeout);

}  // namespace gridloom::executor
