// The words that a copy may be told to wait on and to set. Host code and kernels share this file.
//
// Two ranks that exchange data each hold a set of signals, which the other writes:
//
//   receiver                              sender
//   destination[1..], then ready  --------->  waits for ready
//                                         writes the data
//   waits for arrived         <---------  clears ready, then sets arrived
//   clears arrived
//
// Each word is cleared before the answer to it is sent, so the two strictly alternate. No word
// counts calls, which is what lets a captured graph replay.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/batches.hpp"

namespace gridloom::kernels {

using Word = std::uint64_t;

/// Where the receiver wants one field: at `offset` in its heap, and whether as the blocks lie in
/// its array or `buffered` side by side in a workspace.
struct Destination {
  std::int64_t offset = 0;
  bool buffered = false;
  int signature = 0;  ///< From 1 to 127, so that the word is never 0. Both ranks must agree on it.

  [[nodiscard]] constexpr Word word() const {
    return static_cast<Word>(offset) << 8U | (buffered ? 0x80U : 0U) | static_cast<Word>(signature);
  }
  static constexpr Destination from(Word word) {
    return {static_cast<std::int64_t>(word) >> 8, (word & 0x80U) != 0,
            static_cast<int>(word & 0x7fU)};
  }
};

struct alignas(64) Signals {
  /// The peer's destination for each field. The first is stored last, and is the *ready* signal.
  Word destinations[max_fields];
  Word arrived;
  /// The owner's own: it may be writing to the peer. A peer that fails takes back its offer, and
  /// then waits for this to clear before its memory is used for anything else.
  Word writing;
};

/// Why a plan failed, and whose doing it was. The word of a sound plan is 0. Words take
/// 56 bits, which leaves a header room for its signature.
struct FailureCode {
  enum Cause {
    none,
    refused,
    abandoned,
    absent,
    field_count,
    broken,
    left,  ///< It exited, or dropped its context, before the call.
    // A vendor's wait does not say whom it waits for, so these two name the rank that gave up.
    unanswered,
    transport_failed,
  } cause = none;
  int culprit = 0;
  /// A rank that held the culprit up, or -1. It is hearsay, so it never takes the culprit's place.
  int behind = -1;

  [[nodiscard]] constexpr Word word() const {
    return static_cast<Word>(behind + 1) << 32U | static_cast<Word>(culprit) << 8U |
           static_cast<Word>(cause);
  }
  static constexpr FailureCode from(Word word) {
    return {static_cast<Cause>(word & 0xffU), static_cast<int>(word >> 8U & 0xffffffU),
            static_cast<int>(word >> 32U) - 1};
  }
};

/// One peer of a signalling copy.
struct MappedPeer {
  Signals* mine = nullptr;
  Signals* theirs = nullptr;
  std::byte* window = nullptr;  ///< What the peer's offsets count from.
  const Word* code = nullptr;   ///< The peer's own, or null if it is out of sight.
  int label = 0;                ///< The culprit to name if the peer never answers.
  bool sends = false;           ///< Waits for ready, and sets arrived.
  bool receives = false;        ///< Sets ready, and waits for arrived.
};

/// The memory that a transform stores to. Direct peer `p` of its slice is `first_peer + p`.
struct Target {
  enum { own, slice_buffer, first_peer };
};

}  // namespace gridloom::kernels
