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

/// Whether the step's transforms store in the peers' send slots. All that a slice has for a peer is
/// then one message, whatever its size, and holds all the fields of a round.
inline bool stores_in_slots(const Step& step, Drive drive) {
  return step.kind == Step::fused && drive != Drive::polled;
}

/// Lists the messages of each slice, once the schedule is connected.
void cut_messages(Schedule& schedule, const Machine& machine, std::int64_t chunk_bytes);

/// How many of `fields` share a message that has `bytes` for each.
inline int fields_per_message(std::int64_t bytes, std::int64_t chunk_bytes, int fields) {
  return static_cast<int>(std::clamp<std::int64_t>(chunk_bytes / bytes, 1, fields));
}

inline int fields_per_message(const Message& message, std::int64_t chunk_bytes, int fields) {
  return message.is_unlike() ? fields
                             : fields_per_message(message.field_stride, chunk_bytes, fields);
}

/// The slots of a polled network: a ring each way, which all peers share.
struct Rings {
  int send_slots = 0;
  int receive_slots = 0;
  std::int64_t slot_bytes = 0;
  /// Of the messages that fused steps store, for two slices. They are sent from where they lie.
  std::int64_t stored_bytes = 0;

  [[nodiscard]] std::int64_t bytes() const {
    return (send_slots + receive_slots) * slot_bytes + stored_bytes;
  }
};

Rings rings_for(const std::vector<const Schedule*>& schedules, std::int64_t chunk_bytes,
                int fields);

/// The memory of a network in stream order: words for each peer, and then each peer's slots.
///
/// A receive slot is written from one send slot only, which changes only against the credit. So
/// the puts of a failed plan, which wait for no credit, change no cell that is being unpacked.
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

  /// Those of one peer, first for sending and then for receiving.
  struct Slots {
    std::int64_t bytes = 0;  ///< Of each, on both ranks.
    std::int64_t start = 0;
    std::int64_t start_there = 0;  ///< Of those that the peer has for this rank.
  };

  int depth = 1;               ///< The slots that a peer has each way.
  int fields = 0;              ///< How many share a message that is packed.
  std::vector<Slots> slots{};  ///< By `PeerIndices::theirs_here`.
  std::int64_t bytes = 0;      ///< The most that any rank needs.

  [[nodiscard]] std::int64_t send_slot(int index, int slot) const {
    return slots[index].start + slot % depth * slots[index].bytes;
  }
  [[nodiscard]] std::int64_t receive_slot(int index, int slot) const {
    return send_slot(index, slot) + depth * slots[index].bytes;
  }
  /// In the peer's memory, where what is sent from `send_slot` lands.
  [[nodiscard]] std::int64_t receive_slot_there(int index, int slot) const {
    return receive_slot(index, slot) - slots[index].start + slots[index].start_there;
  }

  // With `mine_there` as the index, these are a peer's words.
  [[nodiscard]] std::int64_t arrived(int index, int slot) const {
    return word(index, offsetof(Words, arrived), slot);
  }
  [[nodiscard]] std::int64_t busy(int index, int slot) const {
    return word(index, offsetof(Words, busy), slot);
  }
  [[nodiscard]] std::int64_t notice(int index) const {
    return word(index, offsetof(Words, notice), 0);
  }

 private:
  [[nodiscard]] std::int64_t word(int index, std::size_t member, int slot) const {
    return index * words_bytes +
           static_cast<std::int64_t>(member + slot % depth * sizeof(std::uint64_t));
  }
};

}  // namespace gridloom::schedule
