#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <gridloom/stream.hpp>

#include "symmetric/heap.hpp"

namespace gridloom::transport {

struct GroupedChannelSpec {
  std::vector<int> peers;
  /// Where all messages start and end. It has the same size on all ranks.
  std::shared_ptr<symmetric::HeapBlock> staging;
  /// Called from the watchdog's thread before any of the context's channels aborts.
  std::function<void()> on_abort{};
};

/// One plan's messages, moved in rounds that the ranks make together, in stream order. Its waits
/// are the vendor's, which have no timeout.
class GroupedChannel {
 public:
  /// One message, by its offsets in the two ranks' staging. A receive needs no `from`.
  struct Message {
    int peer = 0;
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t bytes = 0;
  };

  virtual ~GroupedChannel() = default;

  /// Enqueues a round, which every rank must do, even with nothing to move. No receive starts
  /// before earlier work in its rank's `stream` has ended, and later work sees all of them, and may
  /// change what was sent.
  virtual void move(std::span<const Message> sends, std::span<const Message> receives,
                    Stream stream) = 0;

  // The watchdog's thread calls the rest, and none may wait.

  [[nodiscard]] virtual bool can_abort() const { return false; }
  /// Whether the transport has found that a link or a peer is lost.
  [[nodiscard]] virtual bool has_failed() const { return false; }
  /// Releases the waits of all the context's channels, which then move nothing more.
  virtual void abort() {}
};

}  // namespace gridloom::transport
