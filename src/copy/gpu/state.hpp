// What the launches of one plan remember between them.
#pragma once

#include <cstdint>

#include "copy/signals.hpp"

namespace gridloom::copy::gpu {

/// The most blocks that may wait for a peer in one launch.
inline constexpr int max_waiting_blocks = 128;

/// In device memory, zeroed at first. Blocks coordinate through it.
struct Tally {
  Word failed;  ///< The verdict, which suppresses every later write.
  Word beacons;
  std::uint32_t drawn;
  std::uint32_t finished;
  /// For each block that stopped waiting, one more than the tile at which it did.
  std::uint32_t stopped_at[max_waiting_blocks];
};

/// A wait is *long* once it has lasted the timeout divided by this. Without a timeout, none is.
inline constexpr int long_waits_per_timeout = 8;

/// In host memory that the node shares.
struct Status {
  Word verdict;
  /// For a watchdog: 4 times a count that rises, plus the Awaited that the stream is at.
  Word progress;
  /// Twice a count that rises, plus 1 while the stream is in a vendor's wait.
  Word beacon;
  /// During a long wait, and after one that failed, 1 plus the rank that held it up. Otherwise 0.
  /// It only ever adds to a message, so it needs no ordering.
  Word holdup;
};

enum Awaited : Word { nothing, ready_signals, arrived_signals };

}  // namespace gridloom::copy::gpu
