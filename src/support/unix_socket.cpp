#include "support/unix_socket.hpp"

#include <cerrno>

#include "support/fail.hpp"

namespace gridloom {
namespace {

constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

Descriptor make_socket(const char* purpose) {
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
  if (!made) fail_with_errno(fmt::format("open a socket to {}", purpose));
  return made;
}

bool is_same_user(const Descriptor& connection) {
  ucred peer{};
  socklen_t length = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
         peer.uid == geteuid();
}

}  // namespace

UnixListener::UnixListener(const char* purpose) : purpose_(purpose), socket_(make_socket(purpose)) {
  auto* name = reinterpret_cast<sockaddr*>(&address_.name);
  address_.name.sun_family = AF_UNIX;
  address_.length = sizeof address_.name;
  // Binding to no name has the kernel choose an abstract one.
  if (bind(socket_.get(), name, sizeof(sa_family_t)) != 0 ||
      listen(socket_.get(), SOMAXCONN) != 0 ||
      getsockname(socket_.get(), name, &address_.length) != 0) {
    fail_with_errno(fmt::format("listen for peers to {}", purpose));
  }
}

Descriptor UnixListener::accept() {
  while (true) {
    Descriptor connection(accept4(socket_.get(), nullptr, nullptr, socket_flags));
    if (!connection && errno == EAGAIN) return connection;
    if (!connection) fail_with_errno(fmt::format("accept a peer to {}", purpose_));
    if (is_same_user(connection)) return connection;
  }
}

Descriptor connect_to(const SocketAddress& address, const char* purpose) {
  Descriptor connection = make_socket(purpose);
  const auto* name = reinterpret_cast<const sockaddr*>(&address.name);
  if (connect(connection.get(), name, address.length) != 0) {
    if (errno == ECONNREFUSED) return Descriptor();
    fail_with_errno(fmt::format("reach a peer to {}", purpose));
  }
  if (!is_same_user(connection)) {
    fail(ErrorKind::unsupported, "cannot {} with a process of another user", purpose);
  }
  return connection;
}

}  // namespace gridloom
