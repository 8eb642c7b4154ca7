#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "schedule/messages.hpp"

namespace gridloom::executor {

/// The messages that go one way, each through the next of a few slots. A message passes two stages
/// in order: packing and sending, or receiving and unpacking.
class Ring {
 public:
  /// What a slot holds: one of the slice's messages, for several consecutive fields.
  struct Content {
    std::size_t message = 0;
    int first_field = 0;
    int fields = 0;
  };

  Ring(int slots, std::int64_t chunk_bytes) : chunk_bytes_(chunk_bytes), slots_(slots) {}

  [[nodiscard]] int slots() const { return static_cast<int>(slots_.size()); }

  void restart(std::span<const schedule::Message> messages, int fields) {
    messages_ = messages;
    fields_ = fields;
    next_ = {};
    entered_ = passed_ = left_ = 0;
  }

  [[nodiscard]] bool is_done() const {
    return next_.message == messages_.size() && left_ == entered_;
  }

  /// Puts the next message into a free slot, and returns the slot, or -1.
  int enter() {
    if (next_.message == messages_.size() || entered_ - left_ == slots()) return -1;
    const int slot = slot_of(entered_++);
    next_.fields = schedule::fields_per_message(messages_[next_.message], chunk_bytes_,
                                                fields_ - next_.first_field);
    slots_[slot] = next_;
    next_.first_field += next_.fields;
    if (next_.first_field == fields_) next_ = {next_.message + 1};
    return slot;
  }

  /// The oldest slot in each stage, or -1.
  [[nodiscard]] int in_first_stage() const { return passed_ < entered_ ? slot_of(passed_) : -1; }
  [[nodiscard]] int in_second_stage() const { return left_ < passed_ ? slot_of(left_) : -1; }
  void pass() { ++passed_; }
  void leave() { ++left_; }

  [[nodiscard]] const Content& content(int slot) const { return slots_[slot]; }
  [[nodiscard]] const schedule::Message& message(int slot) const {
    return messages_[slots_[slot].message];
  }

 private:
  [[nodiscard]] int slot_of(std::int64_t count) const { return static_cast<int>(count % slots()); }

  std::int64_t chunk_bytes_;
  std::vector<Content> slots_;
  std::span<const schedule::Message> messages_;
  int fields_ = 0;
  Content next_;
  std::int64_t entered_ = 0;
  std::int64_t passed_ = 0;
  std::int64_t left_ = 0;
};

}  // namespace gridloom::executor
