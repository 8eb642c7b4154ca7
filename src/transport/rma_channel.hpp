#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <gridloom/stream.hpp>

#include "symmetric/heap.hpp"

namespace gridloom::transport {

/// What this rank lets the others write.
struct RmaChannelSpec {
  std::shared_ptr<symmetric::HeapBlock> data;
  std::int64_t data_bytes = 0;
  /// Of the same size on all ranks, and in host memory if the transport needs the host.
  std::shared_ptr<symmetric::HeapBlock> signals;
  std::int64_t signal_bytes = 0;
};

struct Put {
  int rank = 0;
  std::int64_t to = 0;              ///< Bytes into that rank's data.
  const std::byte* from = nullptr;  ///< In this rank's heap.
  std::int64_t bytes = 0;           ///< May be 0.
  /// Bytes into that rank's signals, of a word that is set to `value` once the data is there, or
  /// -1.
  std::int64_t signal = -1;
  std::uint64_t value = 0;
};

/// One-sided writes to ranks whose memory is not mapped here. Calls follow the earlier work in
/// `stream`. A transport that needs the host ignores it, and its caller has waited for that work.
class RmaChannel {
 public:
  virtual ~RmaChannel() = default;

  /// Afterwards the source may be changed. Puts are not ordered against each other.
  virtual void put(const Put& put, Stream stream) = 0;
  /// The source must stay as it is until the target has answered the signal.
  virtual void post(const Put& posted, Stream stream) { put(posted, stream); }
  /// Completes this rank's puts at their targets.
  virtual void quiet(Stream stream) = 0;
  /// Collective. Completes all ranks' puts, and makes them visible.
  virtual void barrier(Stream stream) = 0;

  /// Makes visible to later work all the data whose signals the earlier work has seen.
  virtual void acquire(Stream stream) = 0;
  /// Takes in puts from other ranks, if that needs the host.
  virtual void progress() {}
  /// Collective. All ranks have retired it.
  virtual void release() {}
};

}  // namespace gridloom::transport
