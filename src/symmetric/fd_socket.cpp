#include "symmetric/fd_socket.hpp"

#include <poll.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/fail.hpp"

namespace gridloom::symmetric {
namespace {

Descriptor make_socket() {
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!made) fail_with_errno("open a socket to share memory through");
  return made;
}

bool is_same_user(const Descriptor& connection) {
  ucred peer{};
  socklen_t length = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
         peer.uid == geteuid();
}

/// A message of one integer and one descriptor.
struct Envelope {
  Envelope() {
    header.msg_iov = &body;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  int sender = 0;
  iovec body{&sender, sizeof sender};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

FdSocket::FdSocket() : listener_(make_socket()) {
  auto* name = reinterpret_cast<sockaddr*>(&address_.name);
  address_.name.sun_family = AF_UNIX;
  address_.length = sizeof address_.name;
  // Binding to no name has the kernel choose an abstract one.
  if (bind(listener_.get(), name, sizeof(sa_family_t)) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), name, &address_.length) != 0) {
    fail_with_errno("listen for shared memory");
  }
}

void FdSocket::send(const Address& to, int sender, const Descriptor& descriptor) {
  const Descriptor connection = make_socket();
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&to.name), to.length) != 0) {
    fail_with_errno("reach a peer to share memory with");
  }
  if (!is_same_user(connection)) {
    fail(ErrorKind::unsupported, "cannot share memory with a process of another user");
  }

  Envelope envelope;
  envelope.sender = sender;
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  const int number = descriptor.get();
  std::memcpy(CMSG_DATA(rights), &number, sizeof number);
  if (sendmsg(connection.get(), &envelope.header, MSG_NOSIGNAL) < 0) {
    fail_with_errno("pass shared memory to a peer");
  }
}

std::optional<FdSocket::Parcel> FdSocket::receive() {
  while (true) {
    const Descriptor connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!connection && errno == EAGAIN) return std::nullopt;
    if (!connection) fail_with_errno("accept shared memory from a peer");
    if (!is_same_user(connection)) continue;

    // The sender may be between connecting and sending.
    constexpr int most_milliseconds = 60'000;
    pollfd readable{connection.get(), POLLIN, 0};
    while (poll(&readable, 1, most_milliseconds) < 0 && errno == EINTR) {
    }
    Envelope envelope;
    if (recvmsg(connection.get(), &envelope.header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) <= 0) continue;

    const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
    if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) {
      fail(ErrorKind::system, "cannot accept shared memory from a peer: too many open files");
    }
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    return Parcel{envelope.sender, Descriptor(number)};
  }
}

}  // namespace gridloom::symmetric
