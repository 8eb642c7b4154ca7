#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "device/stream_order.hpp"
#include "executor/queue.hpp"
#include "executor/resources.hpp"

namespace gridloom::executor {

/// Symmetric memory in which blocks are buffered on their way to memory that peers cannot write, or
/// that is still being read. It belongs to one call at a time.
class Workspace {
 public:
  /// `serial` tells a context's workspaces apart, and is the same on all ranks.
  Workspace(Resources& resources, int serial);

  /// Collective. Grows to at least `bytes`. If that fails, the workspace is as it was.
  void reserve(std::int64_t bytes, const std::string& subject);

  [[nodiscard]] int serial() const { return serial_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  friend class WorkspaceLock;

  Resources& resources_;
  int serial_;
  std::int64_t bytes_ = 0;
  /// Whoever else holds it keeps it from being released when the workspace grows.
  std::shared_ptr<symmetric::HeapBlock> block_;
  Queue queue_;
  std::unique_ptr<device::StreamOrder> stream_order_;  ///< Null on the host.
};

/// One plan's place in the queue for a workspace. A call that needs it asks, locks it once that is
/// granted, and unlocks it. Any other call may unlock too, which does nothing.
class WorkspaceLock {
 public:
  /// `workspace` may be null if no call will ask.
  explicit WorkspaceLock(std::shared_ptr<Workspace> workspace) : workspace_(std::move(workspace)) {}
  WorkspaceLock(const WorkspaceLock&) = delete;
  WorkspaceLock& operator=(const WorkspaceLock&) = delete;

  void ask();
  /// Also true for a call that has not asked.
  [[nodiscard]] bool is_granted() const;
  /// Returns the memory. On a GPU, `stream` first waits for the previous holder.
  std::byte* lock(Stream stream, std::uint64_t capture);
  /// On a GPU, the next holder waits for all that is now in the stream.
  void unlock();
  /// The same with no order kept, for a GPU that has failed.
  void abandon() noexcept;

 private:
  enum class State { idle, asked, locked };

  std::shared_ptr<Workspace> workspace_;
  State state_ = State::idle;
  Stream stream_;
  std::uint64_t capture_ = 0;
  std::shared_ptr<symmetric::HeapBlock> block_;
  /// A graph keeps the addresses that it captured, even after the workspace has grown.
  std::vector<std::shared_ptr<symmetric::HeapBlock>> captured_;
};

}  // namespace gridloom::executor
