#include "symmetric/fd_socket.hpp"

#include <poll.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/fail.hpp"

namespace gridloom::symmetric {
namespace {

constexpr const char* purpose = "share memory";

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

FdSocket::FdSocket() : listener_(purpose) {}

void FdSocket::send(const Address& to, int sender, const Descriptor& descriptor) {
  const Descriptor connection = connect_to(to, purpose);
  if (!connection) fail(ErrorKind::system, "cannot reach a peer to share memory with");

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
    const Descriptor connection = listener_.accept();
    if (!connection) return std::nullopt;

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
