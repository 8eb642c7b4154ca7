#include "group/port_communicator.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include "group/caller.hpp"

namespace gridloom::group {
namespace {

/// Combines a child's bytes into its parent's.
using Merge = std::function<void(std::span<std::byte> ours, std::span<const std::byte> theirs)>;

/// For collectives in which only one rank gives each byte, and the others give zeros.
void overlay(std::span<std::byte> ours, std::span<const std::byte> theirs) {
  std::ranges::transform(ours, theirs, ours.begin(), std::bit_or());
}

Merge merge_by(Reduction reduction) {
  return [reduction](std::span<std::byte> ours, std::span<const std::byte> theirs) {
    for (std::size_t at = 0; at < ours.size(); at += sizeof(std::int64_t)) {
      std::int64_t a = 0;
      std::int64_t b = 0;
      std::memcpy(&a, &ours[at], sizeof a);
      std::memcpy(&b, &theirs[at], sizeof b);
      a = reduction == Reduction::sum   ? a + b
          : reduction == Reduction::min ? std::min(a, b)
                                        : std::max(a, b);
      std::memcpy(&ours[at], &a, sizeof a);
    }
  };
}

/// Every collective: bytes are merged up a binomial tree, and the result goes back down. A rank's
/// parent is its number without the lowest bit that is set.
class TreeCollective final : public Request {
 public:
  TreeCollective(std::shared_ptr<Port> port, std::span<std::byte> bytes, Merge merge)
      : port_(std::move(port)), bytes_(bytes), merge_(std::move(merge)) {
    const int rank = port_->rank();
    for (std::int64_t bit = 1; (rank & bit) == 0 && rank + bit < std::ssize(port_->ranks());
         bit *= 2) {
      children_.push_back(static_cast<int>(rank + bit));
    }
    theirs_.resize(children_.size() * bytes_.size());
    for (std::size_t i = 0; i < children_.size(); ++i) {
      requests_.push_back(port_->receive(children_[i], collective_tag, part_of_child(i)));
    }
    test();  // A leaf sends at once.
  }

  bool test() override {
    while (are_complete(requests_)) {
      requests_.clear();
      if (next_ == Phase::none) return true;
      if (next_ == Phase::up) {
        go_up();
      } else {
        go_down();
      }
    }
    return false;
  }

 private:
  enum class Phase { up, down, none };

  std::span<std::byte> part_of_child(std::size_t i) {
    return std::span(theirs_).subspan(i * bytes_.size(), bytes_.size());
  }

  // The parent answers only once it has these bytes, so the two messages can share them.
  void go_up() {
    next_ = Phase::down;
    for (std::size_t i = 0; i < children_.size(); ++i) merge_(bytes_, part_of_child(i));
    const int rank = port_->rank();
    if (rank == 0) return;
    requests_.push_back(port_->send(rank & (rank - 1), collective_tag, bytes_));
    requests_.push_back(port_->receive(rank & (rank - 1), collective_tag, bytes_));
  }

  void go_down() {
    next_ = Phase::none;
    for (const int child : children_) {
      requests_.push_back(port_->send(child, collective_tag, bytes_));
    }
  }

  std::shared_ptr<Port> port_;
  std::span<std::byte> bytes_;
  Merge merge_;
  std::vector<int> children_;
  std::vector<std::byte> theirs_;
  Requests requests_;
  Phase next_ = Phase::up;
};

class PortCommunicator final : public Communicator {
 public:
  explicit PortCommunicator(std::shared_ptr<Port> port) : port_(std::move(port)) {}

  [[nodiscard]] int rank() const override { return port_->rank(); }
  [[nodiscard]] int size() const override { return static_cast<int>(port_->ranks().size()); }
  [[nodiscard]] MPI_Comm handle() const override { return MPI_COMM_NULL; }
  [[nodiscard]] bool is_open() const noexcept override { return !is_forked_child(); }

  std::unique_ptr<Request> send(int peer, Tag tag, std::span<const std::byte> bytes) override {
    return port_->send(peer, tag, bytes);
  }

  std::unique_ptr<Request> receive(int peer, Tag tag, std::span<std::byte> bytes) override {
    return port_->receive(peer, tag, bytes);
  }

  void post(std::span<const int> ranks, Tag tag, std::span<const std::byte> bytes) noexcept override
      try {
    for (const int peer : ranks) port_->post(peer, tag, bytes);
  } catch (const std::exception&) {  // Peers then wait until their timeouts.
  }

  std::optional<Envelope> probe(Tag tag) override { return port_->probe(tag); }

  std::unique_ptr<Request> barrier() override { return collective({}, overlay); }

  std::unique_ptr<Request> reduce(std::span<std::byte> values, Reduction reduction) override {
    return collective(values, merge_by(reduction));
  }

  std::unique_ptr<Request> broadcast(std::span<std::byte> bytes, int root) override {
    if (rank() != root) std::ranges::fill(bytes, std::byte{0});
    return collective(bytes, overlay);
  }

  std::unique_ptr<Request> gather(std::span<std::byte> everyone) override {
    const std::size_t part = everyone.size() / size();
    std::ranges::fill(everyone.first(rank() * part), std::byte{0});
    std::ranges::fill(everyone.subspan((rank() + 1) * part), std::byte{0});
    return collective(everyone, overlay);
  }

  std::shared_ptr<Communicator> duplicate(const Await& await) override { return split(0, await); }

  std::shared_ptr<Communicator> same_host(const Await& await) override {
    const std::vector<PortAddress>& ranks = port_->ranks();
    const auto first = std::ranges::find(ranks, &host_link(), &PortAddress::link);
    return split(static_cast<int>(first - ranks.begin()), await);
  }

  std::shared_ptr<Communicator> split(int color, const Await& await) override {
    struct Entry {
      std::int64_t color;
      std::uint64_t port;
    };
    const auto port = std::make_shared<Port>();
    std::vector<Entry> entries(size(), {color, port->number()});
    await(*gather(std::as_writable_bytes(std::span(entries))));

    std::vector<PortAddress> members;
    int place = 0;
    for (int each = 0; each < size(); ++each) {
      if (entries[each].color != color) continue;
      if (each < rank()) ++place;
      members.emplace_back(port_->ranks()[each]).port = entries[each].port;
    }
    port->connect(place, std::move(members));
    return communicator_on(port);
  }

  void free() override {}  // The port closes with its last reference.

 private:
  std::unique_ptr<Request> collective(std::span<std::byte> bytes, Merge merge) {
    return std::make_unique<TreeCollective>(port_, bytes, std::move(merge));
  }

  std::shared_ptr<Port> port_;
};

}  // namespace

std::shared_ptr<Communicator> communicator_on(std::shared_ptr<Port> port) {
  return std::make_shared<PortCommunicator>(std::move(port));
}

}  // namespace gridloom::group
