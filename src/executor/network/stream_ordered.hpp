#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "executor/network/packer.hpp"
#include "executor/route.hpp"
#include "schedule/plan.hpp"

namespace gridloom::executor {

/// The order in which a stream-ordered route enqueues a slice's rounds of messages.
///
/// Sends lead receives by one round less than the depth of the slots, and all ranks keep to this
/// order. So it cannot deadlock even if the GPU runs all streams through one queue.
class StreamOrderedRoute : public Route {
 public:
  /// Collective.
  StreamOrderedRoute(Resources& resources, const schedule::Plan& plan, const std::string& subject)
      : staging_{plan.staging, resources.heap.allocate(plan.staging.bytes, subject)} {}

  std::size_t add(const schedule::Step& step, const schedule::Slice& slice) final {
    slices_.push_back(
        {slice.rounds, step.kind == schedule::Step::fused, make_packers(step, slice)});
    return slices_.size() - 1;
  }

  [[nodiscard]] std::byte* stored_messages() const final { return staging_.block->data(); }

  /// The first messages go out before the direct route starts.
  void begin(const Round& round) final {
    round_ = &round;
    if (forks()) fork();
    send(0, group_from(0));
  }

  /// The rest follows it.
  bool advance() final {
    if (is_done()) return false;
    for (int first = 0; first < round_->count; first += fields_together()) {
      const FieldGroup group = group_from(first);
      if (first > 0) send(0, group);
      for (int sent = 1, received = 0; received < rounds();) {
        if (sent < std::min(received + layout().depth, rounds())) {
          send(sent++, group);
        } else {
          receive(received++, group);
        }
      }
    }
    if (forks()) join();
    round_ = nullptr;
    return true;
  }

  [[nodiscard]] bool is_done() const final { return round_ == nullptr; }

 protected:
  [[nodiscard]] const StagingBuffer& staging() const { return staging_; }
  [[nodiscard]] const schedule::Staging& layout() const { return staging_.layout; }
  [[nodiscard]] const std::vector<Packer>& packers_of(std::size_t slice) const {
    return slices_[slice].packers;
  }

  // Of the slice under way.
  [[nodiscard]] Stream call_stream() const { return round_->stream; }
  [[nodiscard]] int rounds() const { return slices_[round_->slice].rounds; }
  [[nodiscard]] const std::vector<Packer>& packers() const { return packers_of(round_->slice); }
  /// Whether the transforms have stored its messages.
  [[nodiscard]] bool is_stored() const { return slices_[round_->slice].is_stored; }
  /// A single round stays in the call's stream.
  [[nodiscard]] bool forks() const { return rounds() > 1; }

 private:
  /// Also makes the streams that the slice needs.
  virtual std::vector<Packer> make_packers(const schedule::Step& step,
                                           const schedule::Slice& slice) = 0;
  /// Has the route's own streams follow the call's, and the reverse.
  virtual void fork() = 0;
  virtual void join() = 0;
  virtual void send(int round, const FieldGroup& group) = 0;
  virtual void receive(int round, const FieldGroup& group) = 0;

  [[nodiscard]] int fields_together() const {
    return is_stored() ? round_->count : layout().fields;
  }

  [[nodiscard]] FieldGroup group_from(int first) const {
    const int count = std::min(fields_together(), round_->count - first);
    return {std::span(round_->fields).subspan(first, count), round_->signature};
  }

  struct Prepared {
    int rounds;
    bool is_stored;
    std::vector<Packer> packers;
  };

  StagingBuffer staging_;
  std::deque<Prepared> slices_;
  const Round* round_ = nullptr;
};

}  // namespace gridloom::executor
