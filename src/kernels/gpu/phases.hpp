// What a kernel is told of the protocol in kernels/signals.hpp.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/gpu/state.hpp"
#include "kernels/signals.hpp"

namespace gridloom::kernels::gpu {

/// The phases of the protocol, in order. A launch performs any run of them.
enum Phase : std::uint32_t {
  announce = 1,
  await_ready = 2,
  write = 4,
  signal_arrived = 8,
  await_arrived = 16,
};

/// A load that depends on another costs a small exchange 3% of its time, so a launch repeats the
/// start of its table in its argument.
inline constexpr int near_peers = 8;

/// Some phases of one slice.
struct Phases {
  std::uint32_t phases = write;
  int fields = 0;
  Word destinations[max_fields] = {};  ///< What to announce.
  int signature = 0;                   ///< What the peers' destinations must carry.

  int peer_count = 0;
  const MappedPeer* peers = nullptr;
  std::array<MappedPeer, near_peers> first_peers{};
  DeviceState* device_state = nullptr;  ///< May be null if there are no peers.
  Status* status = nullptr;
  std::uint64_t timeout_ns = 0;
  std::uint32_t slice = 0;     ///< For the watchdog.
  bool watched = false;        ///< The stream does the waiting, and a watchdog the timing.
  bool is_within_gpu = false;  ///< The peers run on this GPU, and their words lie in its memory.

  [[nodiscard]] constexpr MappedPeer peer(int p) const {
    return p < near_peers ? first_peers[p] : peers[p];
  }
};

/// All that comes between the writes of one slice and those of the next, for one block to do.
struct BetweenWrites {
  Phases ending{.phases = 0};
  Phases beginning{.phases = 0};
  /// Whether the first has only its arrivals left, and shares no peer with the second. Then all
  /// signals can be set before any is awaited.
  bool are_independent = false;

  [[nodiscard]] constexpr bool is_empty() const { return (ending.phases | beginning.phases) == 0; }
};

}  // namespace gridloom::kernels::gpu
