// What carries the network route. A transport moves bytes between ranks, and knows no layouts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <gridloom/options.hpp>

#include "group/group.hpp"

namespace gridloom::transport {

struct Abilities {
  /// Whether messages may start and end anywhere in the context's memory, not just in slots.
  bool any_address = false;
  /// The message size that suits it.
  std::int64_t chunk_bytes = 0;
};

/// What one plan needs.
struct ChannelSpec {
  std::uint64_t plan = 0;  ///< The same on all ranks, and different for every plan.
  std::vector<int> peers;
  int send_slots = 0;
  int receive_slots = 0;
  std::int64_t slot_bytes = 0;
};

inline constexpr int max_signature = 32;

struct Message {
  int peer = 0;
  std::int64_t bytes = 0;
  /// From 1 to `max_signature`. A send and a receive that differ in this must not match.
  int signature = 0;
};

/// One plan's messages, driven by the host. Each slot has staging memory that kernels can use too,
/// and carries one message at a time. Messages between two ranks match in the order of posting.
/// No call waits for a peer.
class Channel {
 public:
  virtual ~Channel() = default;

  [[nodiscard]] virtual std::byte* send_buffer(int slot) const = 0;
  [[nodiscard]] virtual std::byte* receive_buffer(int slot) const = 0;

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

class Carrier {
 public:
  virtual ~Carrier() = default;

  [[nodiscard]] virtual Abilities abilities() const = 0;

  /// Called on all ranks together. It fails on all of them or on none.
  virtual std::unique_ptr<Channel> open(const ChannelSpec& spec) = 0;
};

/// What a transport is started with.
struct Setup {
  group::Group& world;
  const ContextOptions& options;
};

/// Whether a transport can be used in this process.
struct Availability {
  bool built = false;
  bool usable = false;
  std::string detail;  ///< Its version, or the reason why not.
};

}  // namespace gridloom::transport
