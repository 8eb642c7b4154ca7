// How the network route's blocks are cut into messages, and the slots that those pass through.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "schedule/machine.hpp"
#include "schedule/schedule.hpp"

namespace gridloom::schedule {

/// Cuts large transfers and joins small ones, into groups of at most `most_cells` cells, but at
/// least one. A sender and a receiver get the same groups.
std::vector<std::vector<Transfer>> regroup(const std::vector<Transfer>& transfers,
                                           std::int64_t most_cells);

/// Where a message holds each of `parts`.
std::vector<geometry::View> packed_views(const std::vector<Transfer>& parts);

/// The most that a message holds, unless one element is larger. No rank has more network peers
/// than `most_peers`, or sends them more than `most_bytes` of a field in one step.
std::int64_t chunk_bytes_for(const Machine& machine, std::int64_t most_peers,
                             std::int64_t most_bytes);

/// Lists the messages of each slice, once the schedule is connected.
void cut_messages(Schedule& schedule, const Machine& machine, std::int64_t chunk_bytes);

/// How many of `fields` share a message that has `bytes` for each.
inline int fields_per_message(std::int64_t bytes, std::int64_t chunk_bytes, int fields) {
  return static_cast<int>(std::clamp<std::int64_t>(chunk_bytes / bytes, 1, fields));
}

inline int fields_per_message(const Message& message, std::int64_t chunk_bytes, int fields) {
  return message.is_unlike() ? fields : fields_per_message(message.bytes, chunk_bytes, fields);
}

/// The slots of a polled network: a ring each way, which all peers share.
struct Rings {
  int send_slots = 0;
  int receive_slots = 0;
  std::int64_t slot_bytes = 0;

  [[nodiscard]] std::int64_t bytes() const { return (send_slots + receive_slots) * slot_bytes; }
};

Rings rings_for(const std::vector<const Schedule*>& schedules, std::int64_t chunk_bytes,
                int fields);

/// The memory of a network in stream order: for each peer, words and slots, at offsets that all
/// ranks can work out. It is the same on all ranks.
struct Staging {
  static constexpr int most_depth = 2;
  /// Opens each message, and keeps what follows aligned.
  static constexpr std::int64_t header_bytes = 256;
  static constexpr std::int64_t words_bytes = 256;

  /// The words that one peer sets.
  struct Words {
    std::uint64_t arrived[most_depth];  ///< My slot holds a message.
    std::uint64_t busy[most_depth];     ///< The peer's slot does. I set it; its *credit* clears it.
    std::uint64_t notice;               ///< The peer's failure code.
  };

  int peers = 0;   ///< The most that any rank has.
  int depth = 1;   ///< The slots that a peer has each way.
  int fields = 0;  ///< How many share a message.
  std::int64_t slot_bytes = 0;

  [[nodiscard]] std::int64_t bytes() const { return words(peers); }

  [[nodiscard]] std::int64_t send_slot(int index, int round) const {
    return words(index) + words_bytes + round % depth * slot_bytes;
  }
  [[nodiscard]] std::int64_t receive_slot(int index, int round) const {
    return send_slot(index, round) + depth * slot_bytes;
  }
  [[nodiscard]] std::int64_t arrived(int index, int round) const {
    return word(index, offsetof(Words, arrived), round);
  }
  [[nodiscard]] std::int64_t busy(int index, int round) const {
    return word(index, offsetof(Words, busy), round);
  }
  [[nodiscard]] std::int64_t notice(int index) const {
    return word(index, offsetof(Words, notice), 0);
  }

 private:
  [[nodiscard]] std::int64_t words(int index) const {
    return index * (words_bytes + slot_bytes * 2 * depth);
  }
  [[nodiscard]] std::int64_t word(int index, std::size_t member, int round) const {
    return words(index) + static_cast<std::int64_t>(member + round % depth * sizeof(std::uint64_t));
  }
};

}  // namespace gridloom::schedule
