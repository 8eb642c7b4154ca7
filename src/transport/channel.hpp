#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <gridloom/error.hpp>

#include "kernels/batches.hpp"

namespace gridloom::transport {

/// What one plan needs.
struct ChannelSpec {
  std::uint64_t plan = 0;  ///< The same on all ranks, and different for every plan.
  std::vector<int> peers;
  int send_slots = 0;
  int receive_slots = 0;
  std::int64_t slot_bytes = 0;
  /// Memory of the context's kind, in which kernels store whole messages. A channel that reaches it
  /// keeps it for as long as a send may read it.
  std::shared_ptr<std::byte> stored{};
  std::int64_t stored_bytes = 0;
};

/// What both ends of a message must agree on: the round's number of fields, whether another round
/// follows, and the direction of an FFT.
constexpr int signature_of(int fields, bool continues, bool is_backward) {
  return fields + kernels::max_fields * ((continues ? 1 : 0) + (is_backward ? 2 : 0));
}

inline constexpr int max_signature = signature_of(kernels::max_fields, true, true);

struct Message {
  int peer = 0;
  std::int64_t bytes = 0;
  /// From 1 to `max_signature`. A send and a receive that differ in this must not match, and
  /// one of the two ranks must soon throw a Mismatch.
  int signature = 0;
};

/// What a transport throws if it finds that a peer's message has another signature.
struct Mismatch {
  int rank;
};

/// What a transport throws if it finds that it has lost a peer.
struct Unreachable : Error {
  Unreachable(int peer, const std::string& message)
      : Error(ErrorKind::peer_failed, message), rank(peer) {}
  int rank;
};

/// One plan's messages, driven by the host. Each slot has staging memory that kernels can use too,
/// and carries one message at a time. Messages between two ranks match in the order of posting.
/// No call waits for a peer.
class Channel {
 public:
  virtual ~Channel() = default;

  [[nodiscard]] virtual std::byte* send_buffer(int slot) const = 0;
  [[nodiscard]] virtual std::byte* receive_buffer(int slot) const = 0;
  /// Whether a message may be sent straight from `ChannelSpec::stored`.
  [[nodiscard]] virtual bool reaches_stored() const = 0;

  virtual void send(int slot, const std::byte* from, const Message& message) = 0;
  virtual void receive(int slot, std::byte* to, const Message& message) = 0;

  /// Whether the slot's message no longer needs its source.
  virtual bool is_sent(int slot) = 0;
  /// Whether the slot's message is complete, and visible to the host and to later kernels.
  virtual bool is_received(int slot) = 0;

  /// The plan has failed: lets go of the caller's memory as far as that can be done.
  virtual void cancel() noexcept = 0;
  /// All ranks have retired the plan, so no peer will touch its messages again.
  virtual void release() = 0;
};

}  // namespace gridloom::transport
