#include "exchange/workspace.hpp"

#include <algorithm>

namespace gridloom::exchange {

Workspace::Workspace(Site& site, int serial)
    : site_(site),
      serial_(serial),
      stream_order_(site.on_device() ? std::make_unique<device::StreamOrder>() : nullptr) {}

void Workspace::reserve(std::int64_t bytes, const std::string& subject) {
  if (site_.world.all(bytes <= bytes_)) return;
  bytes = std::max(bytes, bytes_);
  block_ = site_.heap.allocate(bytes, subject);
  bytes_ = bytes;
}

void Turn::ask() {
  workspace_->queue_.join(this);
  stage_ = Stage::asked;
}

bool Turn::has_come() const { return stage_ != Stage::asked || workspace_->queue_.admits(this); }

std::byte* Turn::begin(Stream stream, std::uint64_t capture) {
  if (workspace_->stream_order_) workspace_->stream_order_->enter(stream, capture);
  stage_ = Stage::begun;
  stream_ = stream;
  capture_ = capture;
  block_ = workspace_->block_;
  if (capture != 0 && (captured_.empty() || captured_.back() != block_)) {
    captured_.push_back(block_);
  }
  return block_ ? block_->data() : nullptr;
}

void Turn::end() {
  const Stage reached = std::exchange(stage_, Stage::idle);
  if (reached == Stage::idle) return;
  workspace_->queue_.leave(this);
  block_.reset();
  // A stream that has not waited for the previous turn must not stand in for it.
  if (reached == Stage::begun && workspace_->stream_order_) {
    workspace_->stream_order_->leave(stream_, capture_);
  }
}

}  // namespace gridloom::exchange
