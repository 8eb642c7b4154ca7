// Signals travel as UCX's active messages, not as puts into words. So one that comes after its plan
// has gone is dropped, where a put would land in freed memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "transport/ucx/library.hpp"

namespace gridloom::transport::ucx {

struct Note {
  enum Kind : std::int32_t {
    credit,   ///< Write a message of signature `value` to the slot `place` bytes into staging.
    arrival,  ///< That slot has been written.
    signal,   ///< Set the word `place` bytes into a window's signals to `value`.
    data,     ///< Copy the payload to `place` bytes into a window.
  } kind = credit;
  std::int32_t sender = 0;
  std::uint64_t port = 0;
  /// Counts a sender's credits, or its notes to a window. UCX promises no order of its own.
  std::uint64_t serial = 0;
  std::int64_t place = 0;
  std::uint64_t value = 0;
};

struct ReceivedNote {
  Note note;
  std::vector<std::byte> payload;
};

/// Holds the notes for one channel or window until its own thread asks for them.
class NoteQueue {
 public:
  static constexpr unsigned message_id = 0;

  /// Has `worker` deliver to queues.
  static void attach_to(ucp_worker_h worker);
  static bool any_is_open() noexcept;

  /// Up to `room` notes without an payload can wait here with no further allocation.
  explicit NoteQueue(std::size_t room);
  NoteQueue(const NoteQueue&) = delete;
  NoteQueue& operator=(const NoteQueue&) = delete;
  ~NoteQueue();

  /// Never used again in this process.
  [[nodiscard]] std::uint64_t port() const { return port_; }

  /// What has come since the last call. It is valid until the next.
  std::vector<ReceivedNote>& collect();

 private:
  static ucs_status_t deliver(void* /*state*/, const void* header, std::size_t /*header_bytes*/,
                              void* data, std::size_t bytes,
                              const ucp_am_recv_param_t* /*details*/) noexcept;

  std::uint64_t port_ = 0;
  std::vector<ReceivedNote> waiting_;
  std::vector<ReceivedNote> collected_;
};

}  // namespace gridloom::transport::ucx
