#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <optional>

#include "support/descriptor.hpp"

namespace gridloom::symmetric {

/// Passes file descriptors between the processes of one user on one host.
///
/// This is why no shared object needs a name. The socket's address is abstract, so it goes with the
/// process however that ends, and both ends check the other's user before anything is passed.
class FdSocket {
 public:
  struct Address {
    sockaddr_un name{};
    socklen_t length = 0;
  };

  struct Parcel {
    int sender = 0;
    Descriptor descriptor;
  };

  FdSocket();

  [[nodiscard]] const Address& address() const { return address_; }

  /// Does not wait for the receiver.
  static void send(const Address& to, int sender, const Descriptor& descriptor);

  /// The next parcel, or nothing if none is on its way.
  std::optional<Parcel> receive();

 private:
  Descriptor listener_;
  Address address_;
};

}  // namespace gridloom::symmetric
