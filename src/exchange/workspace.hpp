#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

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

 private:
  friend class Turn;

  Site& site_;
  int serial_;
  std::int64_t bytes_ = 0;
  /// Whoever else holds it keeps it from being released when the workspace grows.
  std::shared_ptr<symmetric::Block> block_;
  Queue queue_;
  std::unique_ptr<device::StreamOrder> stream_order_;  ///< Null on the host.
};

/// One plan's turns at a workspace. A call that needs it asks, begins once its turn has come, and
/// ends. Any other call may end too, which does nothing.
class Turn {
 public:
  /// `workspace` may be null if no call will ask.
  explicit Turn(std::shared_ptr<Workspace> workspace) : workspace_(std::move(workspace)) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  void ask();
  /// Also true for a call that has not asked.
  [[nodiscard]] bool has_come() const;
  /// Returns the memory. On a GPU, `stream` first waits for the previous turn.
  std::byte* begin(Stream stream, std::uint64_t capture);
  /// On a GPU, the next turn waits for all that is now in the stream.
  void end();

 private:
  enum class Stage { idle, asked, begun };

  std::shared_ptr<Workspace> workspace_;
  Stage stage_ = Stage::idle;
  Stream stream_;
  std::uint64_t capture_ = 0;
  std::shared_ptr<symmetric::Block> block_;
  /// A graph keeps the addresses that it captured, even after the workspace has grown.
  std::vector<std::shared_ptr<symmetric::Block>> captured_;
};

}  // namespace gridloom::exchange
