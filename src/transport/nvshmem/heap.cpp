#include "transport/nvshmem/heap.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "transport/nvshmem/api.hpp"
#include "transport/nvshmem/resources.hpp"

namespace gridloom::transport::nvshmem {
namespace {

class NvshmemHeap final : public symmetric::Heap {
 public:
  NvshmemHeap(const Setup& setup, group::RetireList& retire_list, std::shared_ptr<std::byte> anchor)
      : Heap(retire_list),
        world_(setup.world),
        ranks_per_gpu_(setup.ranks_per_gpu),
        anchor_(std::move(anchor)) {
    const int run = *setup.options.ranks_per_node;
    const int me = world_.rank();
    std::uint64_t digest = 0;
    for (int rank = 0; rank < world_.size(); ++rank) {
      if (run > 0 && rank / run != me / run) continue;
      void* there = rank == me ? anchor_.get() : api().pointer(anchor_.get(), rank);
      if (there == nullptr) continue;
      windows_[rank] = static_cast<std::byte*>(there);
      digest = (digest + rank + 1) * 0x9e3779b97f4a7c15U;
    }
    // The direct route needs groups whose members all map one another.
    const std::vector<std::uint64_t> digests = world_.gather(digest);
    std::erase_if(windows_, [&](const auto& entry) { return digests[entry.first] != digest; });
    for (const auto& entry : windows_) mapped_.push_back(entry.first);
  }

  void trim() override { collect(world_); }

  [[nodiscard]] const std::vector<int>& mapped_ranks() const override { return mapped_; }

  [[nodiscard]] std::byte* window(int rank) const override {
    const auto found = windows_.find(rank);
    return found != windows_.end() ? found->second : nullptr;
  }

 private:
  /// It lies at the same offset on every rank.
  class NvshmemBlock final : public symmetric::HeapBlock {
   public:
    NvshmemBlock(const NvshmemHeap& heap, std::shared_ptr<std::byte> memory)
        : heap_(heap), memory_(std::move(memory)) {}

    [[nodiscard]] std::byte* data() const override { return memory_.get(); }

    [[nodiscard]] std::byte* part(int rank) const override {
      std::byte* const window = heap_.window(rank);
      return window != nullptr ? window + (data() - heap_.own_window()) : nullptr;
    }

   private:
    const NvshmemHeap& heap_;
    std::shared_ptr<std::byte> memory_;
  };

  std::shared_ptr<symmetric::HeapBlock> make_block(std::int64_t bytes,
                                                   const std::string& subject) override {
    return std::make_shared<NvshmemBlock>(
        *this, nvshmem::allocate(world_, world_.max(bytes), ranks_per_gpu_, subject));
  }

  [[nodiscard]] const std::byte* own_window() const override { return anchor_.get(); }

  group::Group& world_;
  int ranks_per_gpu_;
  /// What offsets count from.
  std::shared_ptr<std::byte> anchor_;
  std::map<int, std::byte*> windows_;
  std::vector<int> mapped_;
};

}  // namespace

std::unique_ptr<symmetric::Heap> make_heap(const Setup& setup, group::RetireList& retire_list,
                                           std::shared_ptr<std::byte> anchor) {
  return std::make_unique<NvshmemHeap>(setup, retire_list, std::move(anchor));
}

}  // namespace gridloom::transport::nvshmem
