#pragma once

#include <cstdint>
#include <utility>

#include "device/runtime.hpp"
#include "device/stream_order.hpp"
#include "kernels/gpu/launch.hpp"

namespace gridloom::executor {

/// The streams of one plan on a GPU.
class Streams {
 public:
  explicit Streams(bool may_fork) : second_(may_fork ? device::make_stream() : nullptr) {}

  /// Opens a call after the work in `caller`, and after the plan's previous call. Returns the
  /// stream for it: `caller` itself, or the plan's own if the call is to run `beside` it.
  Stream open(Stream caller, std::uint64_t capture, bool beside) {
    capture_ = capture;
    stream_ = beside ? device::stream_of(own_) : caller;
    if (beside) {
      device::record(fork_, caller);
      device::wait(stream_, fork_);
    }
    order_.enter(stream_, capture_);
    return stream_;
  }

  [[nodiscard]] std::uint64_t capture() const { return capture_; }

  /// A second stream for the call, which follows its work so far.
  Stream fork() {
    device::record(fork_, stream_);
    device::wait(device::stream_of(second_), fork_);
    is_forked_ = true;
    return device::stream_of(second_);
  }
  /// The call's stream waits for the second, if that has been forked.
  void join_fork() {
    if (!std::exchange(is_forked_, false)) return;
    device::record(fork_, device::stream_of(second_));
    device::wait(stream_, fork_);
  }

  /// The call is all enqueued.
  void close() { order_.leave(stream_, capture_); }

  /// Has `caller` wait for the latest call.
  void join(Stream caller) const { order_.enter(caller, capture_); }

  /// Fails the plan for the kernels and for the node's other ranks, once the calls that are already
  /// enqueued have had their turn.
  void mark_failed(kernels::gpu::Status& status, kernels::gpu::DeviceState* device_state,
                   kernels::FailureCode code) const {
    const Stream stream = failure_stream();
    order_.enter(stream, 0);
    kernels::gpu::store(&device_state->failed, code.word(), stream);
    kernels::gpu::store(device::for_kernels(&status.code), code.word(), stream);
  }

  /// Work in this stream comes after `mark_failed`.
  [[nodiscard]] Stream failure_stream() const { return device::stream_of(failure_stream_); }

 private:
  device::OwnedStream own_ = device::make_stream();
  device::OwnedStream second_;
  /// Apart from `own_`, which may be part of a capture just then.
  device::OwnedStream failure_stream_ = device::make_stream();
  device::Event fork_ = device::make_event();
  device::StreamOrder order_;
  Stream stream_;
  std::uint64_t capture_ = 0;
  bool is_forked_ = false;
};

}  // namespace gridloom::executor
