// What the launches of one plan remember between them.
#pragma once

#include <cstdint>

#include "kernels/signals.hpp"

namespace gridloom::kernels::gpu {

/// The most blocks that may wait for a peer in one launch.
inline constexpr int max_waiting_blocks = 128;

/// The most parts that one launch writes at once.
inline constexpr int max_parts = 128;

/// In device memory, zeroed at first. Blocks coordinate through it.
struct DeviceState {
  Word failed;          ///< The failure code, which suppresses every later write.
  Word skipped_writes;  ///< Set by a kernel that has found a peer's offer taken back.
  Word heartbeats;
  std::uint32_t finished;
  std::uint32_t drawn[max_parts];
  /// For each block that stopped waiting, one more than the place at which it did.
  std::uint32_t stopped_at[max_waiting_blocks];
};

/// A wait is *long* once it has lasted the timeout divided by this. Without a timeout, none is.
inline constexpr int long_waits_per_timeout = 8;

/// In host memory that the node shares.
struct Status {
  Word code;
  Word progress;  ///< For a watchdog.
  /// Twice a count that rises, plus 1 while the stream is in a vendor's wait.
  Word heartbeat;
  /// During a long wait, and after one that failed, 1 plus the rank that held it up. Otherwise 0.
  /// It only ever adds to a message, so it needs no ordering.
  Word waits_for;
};

enum Awaited : Word { nothing, ready_signals, arrived_signals };

/// What a stream waits for next.
struct Progress {
  Awaited awaited = nothing;
  std::uint32_t slice = 0;  ///< Whose peers it waits for.
  std::uint32_t count = 0;  ///< Changes with every report.

  [[nodiscard]] constexpr Word word() const {
    return Word{count} << 32U | Word{slice} << 2U | awaited;
  }
  static constexpr Progress from(Word word) {
    return {static_cast<Awaited>(word & 3U), static_cast<std::uint32_t>(word) >> 2U,
            static_cast<std::uint32_t>(word >> 32U)};
  }
};

}  // namespace gridloom::kernels::gpu
