#include "group/socket_link.hpp"

#include <poll.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <list>
#include <map>
#include <random>
#include <utility>

#include "support/fail.hpp"
#include "support/unix_socket.hpp"

namespace gridloom::group {
namespace {

constexpr const char* socket_purpose = "exchange messages";

/// A connection that this process made, and only writes.
struct Outgoing {
  Descriptor socket;  ///< None once the peer has gone.
  std::list<std::shared_ptr<const Frame>> frames{};
  std::size_t written = 0;  ///< Of the first frame.

  void write() {
    while (socket && !frames.empty()) {
      const Frame& frame = *frames.front();
      const ssize_t bytes =
          send(socket.get(), frame.data() + written, frame.size() - written, MSG_NOSIGNAL);
      if (bytes >= 0) {
        written = (written + bytes) % frame.size();
        if (written == 0) frames.pop_front();
      } else if (errno == EAGAIN) {
        return;
      } else if (errno == EPIPE || errno == ECONNRESET) {
        socket = Descriptor();
      } else {
        fail_with_errno("send a message to a peer");
      }
    }
    frames.clear();
  }
};

/// A connection that this process accepted, and only reads.
struct Incoming {
  Descriptor socket;  ///< None once the peer has gone.
  /// It is as long as a length, until that has been read.
  Frame frame = Frame(sizeof(std::uint64_t), '\0');
  std::size_t filled = 0;

  void read(std::vector<Frame>& arrived) {
    while (socket) {
      if (filled == frame.size()) take_in(arrived);
      const ssize_t bytes = recv(socket.get(), frame.data() + filled, frame.size() - filled, 0);
      if (bytes > 0) {
        filled += bytes;
      } else if (bytes == 0 || errno == ECONNRESET) {
        socket = Descriptor();
      } else if (errno == EAGAIN) {
        return;
      } else {
        fail_with_errno("receive a message from a peer");
      }
    }
  }

  void take_in(std::vector<Frame>& arrived) {
    std::uint64_t length = 0;
    std::memcpy(&length, frame.data(), sizeof length);
    if (length > filled) return frame.resize(length);
    arrived.push_back(std::move(frame));
    frame.assign(sizeof length, '\0');
    filled = 0;
  }
};

class SocketLink final : public Link {
 public:
  // A later process may get the name of one that has gone, so a random number tells them apart.
  SocketLink()
      : address_(reinterpret_cast<const char*>(&listener_.address()), sizeof(SocketAddress)) {
    address_ += std::to_string(std::random_device()());
  }

  [[nodiscard]] const std::string& address() const override { return address_; }

  void send(const std::string& address, std::shared_ptr<const Frame> frame) override {
    auto found = outgoing_.find(address);
    if (found == outgoing_.end()) {
      SocketAddress name;
      std::memcpy(&name, address.data(), sizeof name);
      found = outgoing_.emplace(address, Outgoing{connect_to(name, socket_purpose)}).first;
    }
    found->second.frames.push_back(std::move(frame));
    found->second.write();
  }

  void progress(std::vector<Frame>& arrived) override {
    for (auto& [address, connection] : outgoing_) connection.write();

    polled_.clear();
    for (const Incoming& each : incoming_) polled_.push_back({each.socket.get(), POLLIN, 0});
    polled_.push_back({listener_.descriptor(), POLLIN, 0});
    if (::poll(polled_.data(), polled_.size(), 0) <= 0) return;

    for (std::size_t i = 0; i < incoming_.size(); ++i) {
      if (polled_[i].revents != 0) incoming_[i].read(arrived);
    }
    while (polled_.back().revents != 0) {
      Descriptor accepted = listener_.accept();
      if (!accepted) break;
      incoming_.emplace_back(Incoming{std::move(accepted)}).read(arrived);
    }
    std::erase_if(incoming_, [](const Incoming& each) { return !each.socket; });
    polled_.reserve(incoming_.size() + 1);  // So that a poll that finds nothing never allocates.
  }

 private:
  UnixListener listener_{socket_purpose};
  std::string address_;
  std::map<std::string, Outgoing> outgoing_;
  std::vector<Incoming> incoming_;
  std::vector<pollfd> polled_;
};

}  // namespace

std::unique_ptr<Link> make_socket_link() { return std::make_unique<SocketLink>(); }

}  // namespace gridloom::group
