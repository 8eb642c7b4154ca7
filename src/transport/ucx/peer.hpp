#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "transport/ucx/notes.hpp"
#include "transport/ucx/segment.hpp"

namespace gridloom::transport::ucx {

struct FreeRequest {
  void operator()(void* request) const { locked(api().request_free, request); }
};

/// An operation under way, or null once it is complete. Dropping it does not stop the operation.
using Request = std::unique_ptr<void, FreeRequest>;

/// Whether UCX is still working on it.
inline bool is_under_way(const Request& request) {
  return request && locked(api().request_check_status, request.get()) == UCS_INPROGRESS;
}

/// One rank's segment and queue, seen from here. What a call is given must last until its request
/// is complete. Errors name the rank.
class Peer {
 public:
  /// Starts to connect, if this process has not yet done so.
  Peer(Fabric& fabric, int rank, const std::string& address, const std::string& card);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const Key& key() const { return key_; }

  /// Complete once the data is in the peer's memory, so a note sent then cannot overtake it. UCX's
  /// fence would spare that round trip, but by default it blocks until the target progresses.
  [[nodiscard]] Request put(std::int64_t to, const std::byte* from, std::int64_t bytes) const;
  /// Reads into host memory.
  [[nodiscard]] Request get(std::int64_t from, std::span<std::byte> to) const;
  /// Fills in the sender and the port. Complete once the note has left.
  [[nodiscard]] Request send(Note& note, std::span<const std::byte> payload = {}) const;
  /// Complete once the connection stands, and all earlier puts have landed.
  [[nodiscard]] Request flush() const;

  /// Whether `request` is complete. Throws if it failed.
  bool test(Request& request) const;
  /// Waits for `request`, as long as the context's timeout allows.
  void await(Request request) const;
  /// Throws if the connection has failed.
  void check_connection() const { check_status(endpoint_.status); }

 private:
  void check_status(ucs_status_t status) const;
  [[nodiscard]] Request started(ucs_status_ptr_t outcome) const;
  [[nodiscard]] ucp_rkey_h native_key() const { return static_cast<ucp_rkey_h>(key_.get()); }

  const Fabric& fabric_;
  int rank_;
  const Endpoint& endpoint_;
  CardHeader target_;
  Key key_;
};

}  // namespace gridloom::transport::ucx
