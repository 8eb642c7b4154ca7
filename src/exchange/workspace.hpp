#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "device/stream_order.hpp"
#include "exchange/queue.hpp"
#include "exchange/site.hpp"

namespace gridloom::exchange {

/// Symmetric memory in which blocks are parked on their way to memory that peers cannot write, or
/// that is still being read. It belongs to one call at a time.
class Workspace {
 public:
  /// `serial` tells a context's workspaces apart, and is the same on all ranks.
  Workspace(Site& site, int serial);

  /// Collective. Grows to at least `bytes`. If that fails, the workspace is as it was.
  void reserve(std::int64_t bytes, const std::string& subject);

  [[nodiscard]] int serial() const { return serial_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  /// Whoever holds it keeps it from being released when the workspace grows.
  [[nodiscard]] const std::shared_ptr<symmetric::Block>& block() const { return block_; }

  [[nodiscard]] Queue& queue() { return queue_; }
  /// Only on a GPU.
  [[nodiscard]] device::StreamOrder& stream_order() { return *stream_order_; }

 private:
  Site& site_;
  int serial_;
  std::int64_t bytes_ = 0;
  std::shared_ptr<symmetric::Block> block_;
  Queue queue_;
  std::unique_ptr<device::StreamOrder> stream_order_;
};

}  // namespace gridloom::exchange
