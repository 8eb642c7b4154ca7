#pragma once

#include <optional>

#include "support/unix_socket.hpp"

namespace gridloom::symmetric {

/// Passes file descriptors between the processes of one user on one host. This is why no shared
/// object needs a name.
class FdSocket {
 public:
  using Address = SocketAddress;

  struct Parcel {
    int sender = 0;
    Descriptor descriptor;
  };

  FdSocket();

  [[nodiscard]] const Address& address() const { return listener_.address(); }

  /// Does not wait for the receiver.
  static void send(const Address& to, int sender, const Descriptor& descriptor);

  /// The next parcel, or nothing if none is on its way.
  std::optional<Parcel> receive();

 private:
  UnixListener listener_;
};

}  // namespace gridloom::symmetric
