#include "symmetric/node_heap.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "group/agreement.hpp"
#include "support/fail.hpp"
#include "symmetric/shared_segment.hpp"

namespace gridloom::symmetric {
namespace {

using Sizes = std::vector<std::int64_t>;  ///< By place.

/// What is mapped and not yet used, or lost to rounding, is at most about one part in this many.
constexpr std::int64_t slack = 16;

/// Memory that is not sparse goes back only with its whole segment, so those stay this small.
constexpr std::int64_t largest_dense_segment = 64 * mib;

class NodeBlock final : public HeapBlock {
 public:
  NodeBlock(const group::Node& node, Pages& pages, std::shared_ptr<SharedSegment> segment,
            Sizes starts, Sizes lengths)
      : node_(node),
        pages_(pages),
        segment_(std::move(segment)),
        starts_(std::move(starts)),
        lengths_(std::move(lengths)) {}

  [[nodiscard]] std::byte* data() const override { return at(node_.place()); }

  [[nodiscard]] std::byte* part(int rank) const override {
    const auto place = node_.place_of(rank);
    return place ? at(*place) : nullptr;
  }

  void release() override {
    const auto [lo, hi] = segment_->give_back(starts_, lengths_)[node_.place()];
    pages_.discard(segment_->mapped().part(node_.place()) + lo, hi - lo);
  }

 private:
  [[nodiscard]] std::byte* at(int place) const {
    return segment_->mapped().part(place) + starts_[place];
  }

  const group::Node& node_;
  Pages& pages_;
  std::shared_ptr<SharedSegment> segment_;
  Sizes starts_;
  Sizes lengths_;
};

/// A segment costs every rank one mapping for each rank of the node, and Linux allows about 65,000.
/// So blocks share segments, which grow with what is already there: n blocks take O(log n) of them.
/// Small blocks, such as a plan's signals, have their own, so that they keep no large segment
/// alive.
class NodeHeap final : public Heap {
 public:
  NodeHeap(group::Group& world, std::shared_ptr<const group::Node> node,
           group::RetireList& retire_list, std::unique_ptr<Pages> pages, const MemoryLimit* limit)
      : Heap(retire_list),
        world_(world),
        node_(std::move(node)),
        limit_(limit),
        window_(std::make_shared<AddressRange>(world, *node_, std::move(pages))),
        least_segment_(world.max(std::max(256 * kib, window_->pages().granule(1)))),
        first_segment_(std::make_shared<SharedSegment>(
            window_->map(Sizes(node_->size(), least_segment_), 0, "Context"))),
        small_{{first_segment_}} {}

  [[nodiscard]] const std::vector<int>& mapped_ranks() const override { return node_->ranks(); }

  [[nodiscard]] std::byte* window(int rank) const override {
    return node_->place_of(rank) ? window_->base() : nullptr;
  }

 private:
  struct Member {
    std::weak_ptr<SharedSegment> segment;
    /// A segment that was made for one block takes no other, and so goes with it.
    bool is_open = true;
  };
  using Pool = std::vector<Member>;

  struct Request {
    Sizes lengths;
    std::int64_t largest = 0;
    std::int64_t alignment = 0;
  };

  [[nodiscard]] const std::byte* own_window() const override { return window_->base(); }
  [[nodiscard]] Pages& pages() const { return window_->pages(); }
  [[nodiscard]] bool is_small(const Request& block) const {
    return block.largest <= least_segment_ / 8;
  }
  Pool& pool_of(const Request& block) { return is_small(block) ? small_ : large_; }

  [[nodiscard]] Request gather(std::int64_t bytes) const {
    Request block{node_->members().gather(bytes)};
    block.alignment = pages().alignment(std::ranges::max(block.lengths));
    for (std::int64_t& length : block.lengths) length = round_up(length, block.alignment);
    block.largest = std::ranges::max(block.lengths);
    return block;
  }

  [[nodiscard]] std::shared_ptr<HeapBlock> carve(const std::shared_ptr<SharedSegment>& segment,
                                                 const Request& block) const {
    Sizes starts = segment->take(block.lengths, block.alignment);
    if (starts.empty()) return nullptr;
    return std::make_shared<NodeBlock>(*node_, pages(), segment, std::move(starts), block.lengths);
  }

  std::shared_ptr<HeapBlock> carve(const Request& block) {
    Pool& pool = pool_of(block);
    std::erase_if(pool, [](const Member& member) { return member.segment.expired(); });
    for (const Member& member : pool) {
      if (!member.is_open) continue;
      if (auto carved = carve(member.segment.lock(), block)) return carved;
    }
    return nullptr;
  }

  /// The parts of a new segment for `block` and for more of its kind.
  Sizes size_segment(const Request& block) {
    std::int64_t mapped = 0;
    std::int64_t blocks = 0;
    for (const Member& member : pool_of(block)) {
      const auto segment = member.segment.lock();
      mapped += segment->mapped().bytes();
      blocks += segment->blocks();
    }
    Sizes sizes = block.lengths;
    if (is_small(block)) {
      std::ranges::fill(sizes, std::max(least_segment_, mapped / slack / node_->size()));
      return sizes;
    }
    if (block.largest > pages().capacity()) return sizes;

    std::int64_t count = std::min(blocks, mapped / std::reduce(sizes.begin(), sizes.end())) / slack;
    if (!pages().is_sparse()) count = std::min(count, largest_dense_segment / block.largest);
    const auto wastes_much = [&](std::int64_t bytes) {
      return round_up(bytes, pages().granule(block.largest)) - bytes > bytes / slack;
    };
    for (count = std::max<std::int64_t>(count, 1); wastes_much(count * block.largest);) ++count;
    for (std::int64_t& size : sizes) size *= count;
    return sizes;
  }

  /// Collective. A node that has room gives no `sizes`, and gets no block.
  std::shared_ptr<HeapBlock> add_segment(const Sizes& sizes, const Request& block,
                                         std::int64_t bytes, const std::string& subject) {
    auto mapped = window_->map(sizes, bytes, subject);
    if (!mapped) return nullptr;
    const auto segment = std::make_shared<SharedSegment>(std::move(mapped));
    pool_of(block).push_back({segment, sizes != block.lengths});
    return carve(segment, block);
  }

  /// The same, but where memory is short the segment has no room to spare.
  std::shared_ptr<HeapBlock> grow(const Sizes& sizes, const Request& block, std::int64_t bytes,
                                  const std::string& subject) {
    const Sizes least = sizes.empty() || is_small(block) ? sizes : block.lengths;
    if (world_.all(sizes == least)) return add_segment(sizes, block, bytes, subject);
    try {
      return add_segment(sizes, block, bytes, subject);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::out_of_memory) throw;
      return add_segment(least, block, bytes, subject);
    }
  }

  std::shared_ptr<HeapBlock> make_block(std::int64_t bytes, const std::string& subject) override {
    if (limit_ != nullptr) limit_->check(bytes, subject);
    const Request block = gather(bytes);
    auto carved = carve(block);
    try {
      // The agreement also keeps peers from writing before the part is zeroed.
      group::all_or_none(world_, subject, [&] {
        if (carved) pages().prepare(carved->data(), bytes);
      });
      if (world_.all(carved != nullptr)) return carved;
      auto added = grow(carved ? Sizes{} : size_segment(block), block, bytes, subject);
      return carved ? carved : added;
    } catch (...) {
      if (carved) carved->release();
      throw;
    }
  }

  group::Group& world_;
  std::shared_ptr<const group::Node> node_;
  const MemoryLimit* limit_;
  std::shared_ptr<AddressRange> window_;
  std::int64_t least_segment_;
  /// Mapping it proves that the ranks can share memory.
  std::shared_ptr<SharedSegment> first_segment_;
  Pool small_;
  Pool large_;
};

}  // namespace

std::unique_ptr<Heap> make_node_heap(group::Group& world, std::shared_ptr<const group::Node> node,
                                     group::RetireList& retire_list, const MakePages& make_pages,
                                     const MemoryLimit* limit) {
  std::unique_ptr<Pages> pages;
  group::all_or_none(world, "Context", [&] { pages = make_pages(); });
  return std::make_unique<NodeHeap>(world, std::move(node), retire_list, std::move(pages), limit);
}

}  // namespace gridloom::symmetric
