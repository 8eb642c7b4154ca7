#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <gridloom/stream.hpp>

#include "symmetric/heap.hpp"

namespace gridloom::transport {

struct ConvoySpec {
  std::vector<int> peers;
  /// Where all messages start and end. It has the same size on all ranks.
  std::shared_ptr<symmetric::Block> staging;
};

/// One message, by its offsets in the two ranks' staging.
struct Shipment {
  int peer = 0;
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t bytes = 0;
};

/// One plan's messages, moved in rounds that the ranks make together, in stream order. Its waits
/// are the vendor's, which nothing can release.
class Convoy {
 public:
  virtual ~Convoy() = default;

  /// Enqueues a round, which every rank must do, even with nothing to move. No receive starts
  /// before earlier work in its rank's `stream` has ended, and later work sees all of them.
  virtual void move(std::span<const Shipment> sends, std::span<const Shipment> receives,
                    Stream stream) = 0;
};

}  // namespace gridloom::transport
