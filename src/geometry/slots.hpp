// How a transport in stream order sizes its messages, and what they cost in launches. A put's
// address is fixed when it is enqueued, so each peer has slots of its own.
#pragma once

#include <algorithm>
#include <cstdint>

#include "support/integer.hpp"

namespace gridloom::geometry {

/// What one plan's slots may take, as far as the smallest message allows.
inline constexpr std::int64_t staging_budget = 128 * mib;

/// The largest message of a rank that sends `bytes` to its network peers in one step.
///
/// A message costs two launches, in whose time a network moves a third of a MiB. So before messages
/// shrink below 1 MiB, each peer gives up its second slot. And before they shrink below half of
/// that, the slots outgrow their budget, up to a quarter of those bytes.
constexpr std::int64_t chunk_for(std::int64_t preferred, std::int64_t peers, std::int64_t bytes) {
  const std::int64_t with_two = staging_budget / (4 * peers);
  const std::int64_t least = std::clamp(bytes / (8 * peers), 64 * kib, mib / 2);
  return std::min(preferred, with_two >= mib ? with_two : std::max(2 * with_two, least));
}

/// How many slots a peer has each way, for an exchange of `rounds` messages with it.
constexpr int slots_for(std::int64_t chunk_bytes, std::int64_t peers, std::int64_t rounds) {
  return rounds > 1 && 4 * peers * chunk_bytes <= staging_budget ? 2 : 1;
}

/// The pairs of streams among which peers are shared out, in signal mode.
///
/// An exchange of one round posts all its puts before it waits for any, so a late peer holds up no
/// other, and one will do. In a longer one, up to eight peers have a lane each. With more, a late
/// peer holds up others anyway, and three lanes keep the network busy for fewer launches.
constexpr int lanes_for(int peers, std::int64_t rounds) {
  if (rounds <= 1) return std::min(peers, 1);
  return peers <= 8 ? peers : 3;
}

/// In each round, a lane waits and copies once each way. A small copy does its own waiting.
inline constexpr int most_kernels_per_round = 4;

/// In signal mode: a put for each message sent, a credit for each received, and the kernels.
constexpr std::int64_t most_signalled_launches(int peers, std::int64_t rounds,
                                               std::int64_t messages_both_ways) {
  return messages_both_ways + most_kernels_per_round * rounds * lanes_for(peers, rounds);
}

}  // namespace gridloom::geometry
