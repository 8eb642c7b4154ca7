#include "symmetric/private_heap.hpp"

#include <utility>

#include "device/runtime.hpp"
#include "group/agreement.hpp"

namespace gridloom::symmetric {
namespace {

class PrivateBlock final : public HeapBlock {
 public:
  PrivateBlock(int rank, device::Buffer memory) : rank_(rank), memory_(std::move(memory)) {}

  [[nodiscard]] std::byte* data() const override { return memory_.get(); }
  [[nodiscard]] std::byte* part(int rank) const override {
    return rank == rank_ ? data() : nullptr;
  }

 private:
  int rank_;
  device::Buffer memory_;
};

class PrivateHeap final : public Heap {
 public:
  PrivateHeap(group::Group& world, group::RetireList& retire_list)
      : Heap(retire_list), world_(world), ranks_{world.rank()}, origin_(make_block(1, "Context")) {}

  [[nodiscard]] const std::vector<int>& mapped_ranks() const override { return ranks_; }
  [[nodiscard]] std::byte* window(int rank) const override { return origin_->part(rank); }

 private:
  [[nodiscard]] const std::byte* own_window() const override { return origin_->data(); }

  std::shared_ptr<HeapBlock> make_block(std::int64_t bytes, const std::string& subject) override {
    device::Buffer memory;
    group::all_or_none(world_, subject, [&] {
      memory = device::allocate(bytes);
      const device::OwnedStream stream = device::make_stream();
      device::fill_zero(memory.get(), bytes, device::stream_of(stream));
      device::synchronize(device::stream_of(stream));
    });
    return std::make_shared<PrivateBlock>(world_.rank(), std::move(memory));
  }

  group::Group& world_;
  std::vector<int> ranks_;
  /// What offsets count from. Other blocks may lie on either side of it.
  std::shared_ptr<HeapBlock> origin_;
};

}  // namespace

std::unique_ptr<Heap> make_private_heap(group::Group& world, group::RetireList& retire_list) {
  return std::make_unique<PrivateHeap>(world, retire_list);
}

}  // namespace gridloom::symmetric
