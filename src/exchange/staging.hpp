// The staging memory of the stream-ordered routes: for each peer, words and slots, at offsets that
// all ranks can work out.
#pragma once

#include <algorithm>
#include <cstdint>

#include "copy/signals.hpp"
#include "geometry/slots.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {

/// All of this is the same on all ranks.
struct Staging {
  static constexpr int most_depth = 2;
  /// Opens each message, and keeps what follows aligned.
  static constexpr std::int64_t seal_bytes = 256;
  static constexpr std::int64_t words_bytes = 256;

  /// The words of one seat, which that peer sets.
  struct Words {
    copy::Word arrived[most_depth];  ///< My slot holds a message.
    copy::Word busy[most_depth];     ///< The peer's slot does. I set it; its *credit* clears it.
    copy::Word told;                 ///< The peer's verdict.
  };

  std::int64_t chunk_bytes = 0;  ///< The most that a message holds, unless one element is larger.
  int seats = 0;                 ///< The most peers that any rank has.
  int rounds = 0;                ///< The most chunks of one field between any two ranks.
  int fields = 0;                ///< How many fields share a message.
  std::int64_t slot_bytes = 0;

  /// `largest` is the largest chunk of one field on any rank.
  static Staging of(std::int64_t chunk_bytes, int seats, int rounds, std::int64_t largest,
                    int most_fields) {
    const std::int64_t fields = std::clamp<std::int64_t>(chunk_bytes / largest, 1, most_fields);
    return {chunk_bytes, seats, rounds, static_cast<int>(fields),
            seal_bytes + round_up(largest * fields, 256)};
  }

  [[nodiscard]] int depth() const { return geometry::slots_for(chunk_bytes, seats, rounds); }
  [[nodiscard]] std::int64_t bytes() const { return words(seats); }

  [[nodiscard]] std::int64_t words(int seat) const {
    return seat * (words_bytes + slot_bytes * 2 * depth());
  }
  [[nodiscard]] std::int64_t send_slot(int seat, int round) const {
    return words(seat) + words_bytes + round % depth() * slot_bytes;
  }
  [[nodiscard]] std::int64_t receive_slot(int seat, int round) const {
    return send_slot(seat, round) + depth() * slot_bytes;
  }
  [[nodiscard]] std::int64_t arrived(int seat, int round) const {
    return word(seat, offsetof(Words, arrived), round);
  }
  [[nodiscard]] std::int64_t busy(int seat, int round) const {
    return word(seat, offsetof(Words, busy), round);
  }
  [[nodiscard]] std::int64_t told(int seat) const { return word(seat, offsetof(Words, told), 0); }

 private:
  [[nodiscard]] std::int64_t word(int seat, std::size_t member, int round) const {
    return words(seat) + static_cast<std::int64_t>(member + round % depth() * sizeof(copy::Word));
  }
};

}  // namespace gridloom::exchange
