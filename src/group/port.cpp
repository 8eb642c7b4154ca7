#include "group/port.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <random>

#include "group/socket_link.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

constexpr std::size_t longest_unannounced = std::size_t{32} << 10;

/// The mutex guards all ports too.
struct Links {
  std::mutex mutex;
  std::vector<std::unique_ptr<Link>> all;  ///< The first is the host's.
  std::map<std::uint64_t, Port*> ports;
  /// It starts anywhere, so that a frame which was meant for another process finds no port.
  std::uint64_t next_port = std::uint64_t{std::random_device()()} << 32U | std::random_device()();
};

Links& links() {
  static auto* const only = new Links;
  return *only;
}

}  // namespace

Link& host_link() {
  const std::lock_guard lock(links().mutex);
  if (links().all.empty()) links().all.push_back(make_socket_link());
  return *links().all.front();
}

Link* network_link() {
  const std::lock_guard lock(links().mutex);
  return links().all.size() > 1 ? links().all.back().get() : nullptr;
}

void keep_network_link(std::unique_ptr<Link> link) {
  const std::lock_guard lock(links().mutex);
  links().all.push_back(std::move(link));
}

struct Port::Header {
  std::uint64_t frame_bytes = 0;
  std::uint64_t port = 0;
  Kind kind = Kind::data;
  Key key;  ///< As the frame's receiver names it.
  std::uint64_t message_bytes = 0;
};

class Port::Send final : public Request {
 public:
  Send(std::shared_ptr<Port> port, int peer, Tag tag, std::span<const std::byte> bytes)
      : port_(std::move(port)), bytes_(bytes) {
    const std::lock_guard lock(links().mutex);
    key_ = {tag, peer, port_->sends_[{tag, peer}]++};
    if (bytes.size() <= longest_unannounced) {
      transmit();
    } else {
      port_->transmit(Kind::announcement, key_, bytes);
      port_->announced_[key_] = this;
    }
  }
  Send(const Send&) = delete;
  Send& operator=(const Send&) = delete;

  ~Send() override {
    const std::lock_guard lock(links().mutex);
    port_->announced_.erase(key_);
  }

  void transmit() { frame_ = port_->transmit(Kind::data, key_, bytes_); }

  // A frame that is still here might never leave, if this rank went on to wait for its peer outside
  // the library.
  bool test() override {
    const std::lock_guard lock(links().mutex);
    if (!has_left()) progress();
    return has_left();
  }

 private:
  [[nodiscard]] bool has_left() const { return frame_ && frame_->expired(); }

  std::shared_ptr<Port> port_;
  std::span<const std::byte> bytes_;
  Key key_;
  std::optional<std::weak_ptr<const Frame>> frame_;
};

class Port::Receive final : public Request {
 public:
  Receive(std::shared_ptr<Port> port, int peer, Tag tag, std::span<std::byte> bytes)
      : port_(std::move(port)), bytes_(bytes) {
    const std::lock_guard lock(links().mutex);
    key_ = {tag, peer, port_->receives_[{tag, peer}]++};
    Arrival& arrival = port_->arrivals_[key_];
    arrival.is_expected = true;
    if (arrival.bytes && arrival.data.empty()) port_->transmit(Kind::demand, key_, {});
  }

  bool test() override {
    if (is_complete_) return true;
    const std::lock_guard lock(links().mutex);
    const Arrival& arrival = port_->arrivals_.at(key_);
    if (arrival.data.empty()) progress();
    if (arrival.data.empty()) return false;

    const auto payload = std::as_bytes(std::span(arrival.data)).subspan(sizeof(Header));
    if (payload.size() > bytes_.size()) {
      fail(ErrorKind::mismatch,
           "rank {} sent {} bytes where {} were expected; all ranks must make the same calls in "
           "the same order",
           key_.peer, payload.size(), bytes_.size());
    }
    std::ranges::copy(payload, bytes_.begin());
    port_->arrivals_.erase(key_);
    return is_complete_ = true;
  }

 private:
  std::shared_ptr<Port> port_;
  std::span<std::byte> bytes_;
  Key key_;
  bool is_complete_ = false;
};

Port::Port() {
  const std::lock_guard lock(links().mutex);
  number_ = links().next_port++;
  links().ports[number_] = this;
}

Port::~Port() {
  const std::lock_guard lock(links().mutex);
  links().ports.erase(number_);
}

void Port::connect(int rank, std::vector<PortAddress> ranks) {
  rank_ = rank;
  ranks_ = std::move(ranks);
}

std::unique_ptr<Request> Port::send(int peer, Tag tag, std::span<const std::byte> bytes) {
  return std::make_unique<Send>(shared_from_this(), peer, tag, bytes);
}

std::unique_ptr<Request> Port::receive(int peer, Tag tag, std::span<std::byte> bytes) {
  return std::make_unique<Receive>(shared_from_this(), peer, tag, bytes);
}

void Port::post(int peer, Tag tag, std::span<const std::byte> bytes) {
  const std::lock_guard lock(links().mutex);
  std::uint64_t& sends = sends_[{tag, peer}];
  transmit(Kind::data, {tag, peer, sends}, bytes);
  ++sends;
}

std::optional<Envelope> Port::probe(Tag tag) {
  const std::lock_guard lock(links().mutex);
  progress();
  for (const auto& [key, arrival] : arrivals_) {
    if (key.tag == tag && arrival.bytes && key.serial == receives_[{tag, key.peer}]) {
      return Envelope{key.peer, *arrival.bytes};
    }
  }
  return std::nullopt;
}

void Port::progress() {
  std::vector<Frame> arrived;
  for (const auto& link : links().all) link->progress(arrived);
  for (Frame& frame : arrived) {
    Header header;
    if (frame.size() < sizeof header) continue;
    std::memcpy(&header, frame.data(), sizeof header);
    const auto port = links().ports.find(header.port);
    if (port != links().ports.end()) port->second->take_in(header, std::move(frame));
  }
}

void Port::take_in(const Header& header, Frame frame) {
  if (header.kind == Kind::demand) {
    if (const auto send = announced_.extract(header.key)) send.mapped()->transmit();
    return;
  }
  Arrival& arrival = arrivals_[header.key];
  arrival.bytes = header.message_bytes;
  if (header.kind == Kind::data) {
    arrival.data = std::move(frame);
  } else if (arrival.is_expected) {
    transmit(Kind::demand, header.key, {});
  }
}

std::weak_ptr<const Frame> Port::transmit(Kind kind, const Key& key,
                                          std::span<const std::byte> bytes) {
  const PortAddress& to = ranks_.at(key.peer);
  const auto payload = bytes.first(kind == Kind::data ? bytes.size() : 0);
  const Header header{
      sizeof header + payload.size(), to.port, kind, {key.tag, rank_, key.serial}, bytes.size()};
  const auto frame = std::make_shared<Frame>(reinterpret_cast<const char*>(&header), sizeof header);
  frame->append(reinterpret_cast<const char*>(payload.data()), payload.size());
  to.link->send(*to.process, frame);
  return frame;
}

}  // namespace gridloom::group
