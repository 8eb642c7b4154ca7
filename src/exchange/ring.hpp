#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "exchange/chunks.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {

/// One message: a chunk of several consecutive fields.
struct Parcel {
  std::size_t chunk = 0;
  int first_field = 0;
  int fields = 0;
};

/// The messages that go one way, each through the next of a few slots. A message passes two stages
/// in order: packing and sending, or receiving and unpacking.
class Ring {
 public:
  Ring(std::vector<Chunk> chunks, std::int64_t chunk_bytes, int most_fields)
      : chunks_(std::move(chunks)), chunk_bytes_(chunk_bytes) {
    std::int64_t messages = 0;
    for (const Chunk& chunk : chunks_) {
      const int fields = fields_per_message(chunk, most_fields);
      slot_bytes_ = std::max(slot_bytes_, round_up(chunk.bytes * fields, 256));
      messages += divide_up(most_fields, fields);
    }
    // Few full slots stay in cache. Small messages, such as a halo's, all go at once.
    const std::int64_t depth =
        std::clamp<std::int64_t>(2 * chunk_bytes / std::max<std::int64_t>(slot_bytes_, 1), 2, 32);
    slots_.resize(std::min(messages, std::max(depth, std::min<std::int64_t>(peers(), 8))));
  }

  [[nodiscard]] int slots() const { return static_cast<int>(slots_.size()); }
  [[nodiscard]] std::int64_t slot_bytes() const { return slot_bytes_; }

  void restart(int fields) {
    fields_ = fields;
    next_ = {};
    entered_ = passed_ = left_ = 0;
  }

  [[nodiscard]] bool is_done() const { return next_.chunk == chunks_.size() && left_ == entered_; }

  /// Puts the next message into a free slot, and returns the slot, or -1.
  int enter() {
    if (next_.chunk == chunks_.size() || entered_ - left_ == slots()) return -1;
    const int slot = slot_of(entered_++);
    next_.fields = fields_per_message(chunks_[next_.chunk], fields_ - next_.first_field);
    slots_[slot] = next_;
    next_.first_field += next_.fields;
    if (next_.first_field == fields_) next_ = {next_.chunk + 1};
    return slot;
  }

  /// The oldest slot in each stage, or -1.
  [[nodiscard]] int in_first_stage() const { return passed_ < entered_ ? slot_of(passed_) : -1; }
  [[nodiscard]] int in_second_stage() const { return left_ < passed_ ? slot_of(left_) : -1; }
  void pass() { ++passed_; }
  void leave() { ++left_; }

  [[nodiscard]] const Parcel& parcel(int slot) const { return slots_[slot]; }
  [[nodiscard]] const Chunk& chunk(int slot) const { return chunks_[slots_[slot].chunk]; }

 private:
  [[nodiscard]] int slot_of(std::int64_t message) const {
    return static_cast<int>(message % slots());
  }

  [[nodiscard]] int fields_per_message(const Chunk& chunk, int fields) const {
    return static_cast<int>(std::clamp<std::int64_t>(chunk_bytes_ / chunk.bytes, 1, fields));
  }

  /// Each peer's first chunk comes before any second one.
  [[nodiscard]] std::int64_t peers() const {
    const auto again = std::find_if(chunks_.begin(), chunks_.end(), [&](const Chunk& chunk) {
      return &chunk != chunks_.data() && chunk.peer == chunks_.front().peer;
    });
    return again - chunks_.begin();
  }

  std::vector<Chunk> chunks_;
  std::int64_t chunk_bytes_;
  std::int64_t slot_bytes_ = 0;
  std::vector<Parcel> slots_;
  int fields_ = 0;
  Parcel next_;
  std::int64_t entered_ = 0;
  std::int64_t passed_ = 0;
  std::int64_t left_ = 0;
};

/// A channel's slots all have one size.
inline std::int64_t common_slot_bytes(const Ring& out, const Ring& in) {
  return std::max(out.slot_bytes(), in.slot_bytes());
}

inline std::int64_t staging_bytes_of(const Ring& out, const Ring& in) {
  return (out.slots() + in.slots()) * common_slot_bytes(out, in);
}

}  // namespace gridloom::exchange
