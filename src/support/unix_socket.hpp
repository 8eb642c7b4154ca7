// Non-blocking stream sockets between the processes of one user on one host.
//
// An address is abstract, so it goes with the process however that ends. Both ends check the
// other's user before anything is passed.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "support/descriptor.hpp"

namespace gridloom {

struct SocketAddress {
  sockaddr_un name{};
  socklen_t length = 0;
};

/// Errors say that it was `purpose` that failed, as in "share memory".
class UnixListener {
 public:
  explicit UnixListener(const char* purpose);

  [[nodiscard]] const SocketAddress& address() const { return address_; }
  [[nodiscard]] int descriptor() const { return socket_.get(); }

  /// The next connection, or none if none is waiting. Those of other users are closed unread.
  Descriptor accept();

 private:
  const char* purpose_;
  Descriptor socket_;
  SocketAddress address_;
};

/// Does not wait for the listener to accept. Returns none if nobody listens there any more.
Descriptor connect_to(const SocketAddress& address, const char* purpose);

}  // namespace gridloom
