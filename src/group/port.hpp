// Matches sends with receives, over links.
//
// A process has one link of each kind, which all its contexts share and which lasts as long as it
// does. Each communicator has a port. A frame for a port that has closed is dropped.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "group/communicator.hpp"
#include "group/link.hpp"

namespace gridloom::group {

/// The process's link to its own host, which the first use opens.
Link& host_link();

/// The process's link to other hosts, or null.
Link* network_link();
/// Makes `link` that link, and keeps it for good.
void keep_network_link(std::unique_ptr<Link> link);

/// Where one rank's port is.
struct PortAddress {
  Link* link = nullptr;
  std::shared_ptr<const std::string> process;
  std::uint64_t port = 0;
};

/// One rank's end of a communicator. Its calls are those of Communicator, and any thread may make
/// them. Its requests keep it alive, and leave their memory alone once they are dropped.
class Port : public std::enable_shared_from_this<Port> {
 public:
  /// It takes in frames from now on, since peers may learn its number before it learns theirs.
  Port();
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port();

  /// Never used again in this process.
  [[nodiscard]] std::uint64_t number() const { return number_; }

  /// Comes once, before the calls below.
  void connect(int rank, std::vector<PortAddress> ranks);
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const std::vector<PortAddress>& ranks() const { return ranks_; }

  std::unique_ptr<Request> send(int peer, Tag tag, std::span<const std::byte> bytes);
  std::unique_ptr<Request> receive(int peer, Tag tag, std::span<std::byte> bytes);
  void post(int peer, Tag tag, std::span<const std::byte> bytes);
  std::optional<Envelope> probe(Tag tag);

 private:
  class Send;
  class Receive;
  struct Header;

  /// A long message is announced, and moves only once its receive has asked for it. So what a rank
  /// holds for its peers stays small, however far they are ahead.
  enum class Kind : std::int64_t { data, announcement, demand };

  /// Names a message at one of its ends. Both count the messages with each tag, so the order in
  /// which frames arrive does not matter.
  struct Key {
    int tag = 0;
    int peer = 0;
    std::uint64_t serial = 0;
    auto operator<=>(const Key&) const = default;
  };

  /// What is known of a message that has been sent here or is expected.
  struct Arrival {
    bool is_expected = false;
    std::optional<std::size_t> bytes;
    Frame data;
  };

  // These need the process's lock.
  static void progress();
  void take_in(const Header& header, Frame frame);
  std::weak_ptr<const Frame> transmit(Kind kind, const Key& key, std::span<const std::byte> bytes);

  std::uint64_t number_ = 0;
  int rank_ = 0;
  std::vector<PortAddress> ranks_;
  /// How many of each have been posted, by tag and peer.
  std::map<std::pair<int, int>, std::uint64_t> sends_;
  std::map<std::pair<int, int>, std::uint64_t> receives_;
  std::map<Key, Send*> announced_;
  std::map<Key, Arrival> arrivals_;
};

}  // namespace gridloom::group
