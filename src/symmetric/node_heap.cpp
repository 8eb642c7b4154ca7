#include "symmetric/node_heap.hpp"

#include <algorithm>
#include <utility>

#include "group/agreement.hpp"
#include "symmetric/window.hpp"

namespace gridloom::symmetric {
namespace {

/// A segment and which ranges of it are in use, which are the same in every part.
struct Slab {
  std::shared_ptr<Window::Segment> segment;
  Ranges ranges;
};

class NodeBlock final : public Block {
 public:
  NodeBlock(const group::Node& node, std::shared_ptr<Slab> slab, std::int64_t start)
      : node_(node), slab_(std::move(slab)), start_(start) {}
  NodeBlock(const NodeBlock&) = delete;
  NodeBlock& operator=(const NodeBlock&) = delete;
  ~NodeBlock() override { slab_->ranges.give_back(start_); }

  [[nodiscard]] std::byte* data() const override { return at(node_.place()); }

  [[nodiscard]] std::byte* part(int rank) const override {
    const auto place = node_.place_of(rank);
    return place ? at(*place) : nullptr;
  }

 private:
  [[nodiscard]] std::byte* at(int place) const { return slab_->segment->part(place) + start_; }

  const group::Node& node_;
  std::shared_ptr<Slab> slab_;
  std::int64_t start_;
};

/// A large block has a segment to itself. Small ones, such as a plan's signals, share one.
class NodeHeap final : public Heap {
 public:
  NodeHeap(group::Group& world, const group::Node& node, group::Ledger& ledger,
           std::unique_ptr<Pages> pages)
      : Heap(ledger),
        world_(world),
        node_(node),
        window_(std::make_shared<Window>(world, node, std::move(pages))),
        slab_bytes_(world.max(std::max(256 * kib, window_->pages().granule(1)))),
        first_slab_(add_slab("Context")) {}

  [[nodiscard]] const std::vector<int>& mapped_ranks() const override { return node_.ranks(); }

  [[nodiscard]] std::byte* window(int rank) const override {
    return node_.place_of(rank) ? window_->base() : nullptr;
  }

 private:
  [[nodiscard]] const std::byte* own_window() const override { return window_->base(); }

  std::shared_ptr<Slab> add_slab(const std::string& subject) {
    auto slab =
        std::make_shared<Slab>(Slab{window_->map(slab_bytes_, subject), Ranges(slab_bytes_)});
    std::erase_if(slabs_, [](const auto& old) { return old.expired(); });
    slabs_.push_back(slab);
    return slab;
  }

  std::shared_ptr<Block> carve(std::int64_t bytes, const std::string& subject) {
    constexpr std::int64_t alignment = 256;
    for (const auto& candidate : slabs_) {
      const auto slab = candidate.lock();
      const auto start = slab ? slab->ranges.take(bytes, alignment) : std::nullopt;
      if (start) return std::make_shared<NodeBlock>(node_, slab, *start);
    }
    const auto slab = add_slab(subject);
    return std::make_shared<NodeBlock>(node_, slab, *slab->ranges.take(bytes, alignment));
  }

  std::shared_ptr<Block> make_block(std::int64_t bytes, const std::string& subject) override {
    const std::int64_t largest = world_.max(bytes);
    if (largest > slab_bytes_ / 8) {
      auto own = std::make_shared<Slab>(Slab{window_->map(bytes, subject), Ranges(0)});
      return std::make_shared<NodeBlock>(node_, std::move(own), 0);
    }
    auto block = carve(largest, subject);
    // The agreement also keeps peers from writing before the part is zeroed.
    group::all_or_none(world_, subject, [&] { window_->pages().zero(block->data(), largest); });
    return block;
  }

  group::Group& world_;
  const group::Node& node_;
  std::shared_ptr<Window> window_;
  std::int64_t slab_bytes_;
  std::vector<std::weak_ptr<Slab>> slabs_;
  /// Mapping it proves that the ranks can share memory.
  std::shared_ptr<Slab> first_slab_;
};

}  // namespace

std::unique_ptr<Heap> make_node_heap(group::Group& world, const group::Node& node,
                                     group::Ledger& ledger, std::unique_ptr<Pages> pages) {
  return std::make_unique<NodeHeap>(world, node, ledger, std::move(pages));
}

}  // namespace gridloom::symmetric
