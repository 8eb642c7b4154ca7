#pragma once

#include <cstdint>

#include "copy/gpu/launch.hpp"
#include "device/runtime.hpp"
#include "device/stream_order.hpp"

namespace gridloom::exchange {

/// The streams of one plan on a GPU.
class Streams {
 public:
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

  /// The call is all enqueued.
  void close() { order_.leave(stream_, capture_); }

  /// Has `caller` wait for the latest call.
  void join(Stream caller) const { order_.enter(caller, capture_); }

  /// Fails the plan for the kernels and for the node's other ranks, once the calls that are already
  /// enqueued have had their turn.
  void condemn(copy::gpu::Status& status, copy::gpu::Tally* tally, copy::Verdict verdict) const {
    const Stream stream = last_words();
    order_.enter(stream, 0);
    copy::gpu::store(&tally->failed, verdict.word(), stream);
    copy::gpu::store(device::for_kernels(&status.verdict), verdict.word(), stream);
  }

  /// Work in this stream comes after `condemn`.
  [[nodiscard]] Stream last_words() const { return device::stream_of(last_words_); }

 private:
  device::OwnedStream own_ = device::make_stream();
  /// Apart from `own_`, which may be part of a capture just then.
  device::OwnedStream last_words_ = device::make_stream();
  device::Event fork_ = device::make_event();
  device::StreamOrder order_;
  Stream stream_;
  std::uint64_t capture_ = 0;
};

}  // namespace gridloom::exchange
