#include "executor/workspace.hpp"

#include <algorithm>

namespace gridloom::executor {

Workspace::Workspace(Resources& resources, int serial)
    : resources_(resources),
      serial_(serial),
      stream_order_(resources.on_device() ? std::make_unique<device::StreamOrder>() : nullptr) {}

void Workspace::reserve(std::int64_t bytes, const std::string& subject) {
  if (resources_.world.all(bytes <= bytes_)) return;
  bytes = std::max(bytes, bytes_);
  block_ = resources_.heap.allocate(bytes, subject);
  bytes_ = bytes;
}

void WorkspaceLock::ask() {
  workspace_->queue_.join(this);
  state_ = State::asked;
}

bool WorkspaceLock::is_granted() const {
  return state_ != State::asked || workspace_->queue_.admits(this);
}

std::byte* WorkspaceLock::lock(Stream stream, std::uint64_t capture) {
  if (workspace_->stream_order_) workspace_->stream_order_->enter(stream, capture);
  state_ = State::locked;
  stream_ = stream;
  capture_ = capture;
  block_ = workspace_->block_;
  if (capture != 0 && (captured_.empty() || captured_.back() != block_)) {
    captured_.push_back(block_);
  }
  return block_ ? block_->data() : nullptr;
}

void WorkspaceLock::unlock() {
  const bool was_locked = state_ == State::locked;
  abandon();
  // A stream that has not waited for the previous holder must not stand in for it.
  if (was_locked && workspace_->stream_order_) workspace_->stream_order_->leave(stream_, capture_);
}

void WorkspaceLock::abandon() noexcept {
  if (std::exchange(state_, State::idle) == State::idle) return;
  workspace_->queue_.leave(this);
  block_.reset();
}

}  // namespace gridloom::executor
