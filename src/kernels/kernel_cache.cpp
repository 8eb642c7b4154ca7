#include "kernels/kernel_cache.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "kernels/gpu/gpu_copy.hpp"
#include "kernels/host/cache_line.hpp"
#include "kernels/host_batches.hpp"
#include "kernels/tile_kernel.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {

// A huge page is contiguous, so a tile in one spreads evenly over the cache's sets.
device::Buffer allocate_private(bool on_device, std::int64_t bytes) {
  if (bytes == 0) return {};
  if (on_device) return device::allocate(bytes);
  const std::int64_t alignment = bytes >= 256 * kib ? 2 * mib : 4 * kib;
  bytes = round_up(bytes, alignment);
  auto* memory = static_cast<std::byte*>(std::aligned_alloc(alignment, bytes));
  if (memory == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate {} bytes of tiles", bytes);
  if (alignment == 2 * mib) madvise(memory, bytes, MADV_HUGEPAGE);
  std::memset(memory, 0, bytes);
  return {memory, std::free};
}

void TileBuffer::need(std::int64_t bytes) { bytes_ = std::max(bytes_, round_up(bytes, 256)); }

std::int64_t TileBuffer::allocate(bool on_device, int threads) {
  memory_ = allocate_private(on_device, threads * bytes_);
  return threads * bytes_;
}

KernelCache::KernelCache(schedule::FftProblem problem, std::unique_ptr<Engine> engine,
                         bool on_device, ThreadPool& pool, std::int64_t slice_bytes)
    : problem_(std::move(problem)),
      engine_(std::move(engine)),
      on_device_(on_device),
      pool_(pool),
      tile_bytes_(on_device ? slice_bytes : std::min(slice_bytes, 512 * kib)) {}

KernelCache::~KernelCache() = default;

const TileShape& KernelCache::shape_for(const Task& tile) {
  for (const auto& known : shapes_) {
    if (known->task == tile) return *known;
  }
  return *shapes_.emplace_back(std::make_unique<TileShape>(*this, tile));
}

TypedView KernelCache::buffer_for(const AxisList<int>& axes, const Extents& extents,
                                  bool is_complex) const {
  // Short rows are left as they are: padding would waste more than it saves.
  constexpr std::int64_t least_padded_row = 8 * line_bytes;
  TypedView block{extents, {}, problem_.types.real_bytes, is_complex};
  const Order order = problem_.order_for(axes);
  Extents stored = extents;
  const std::int64_t row = extents[order[0]] * block.element_bytes();
  if (!on_device_ && row >= least_padded_row) {
    // With an odd number of lines in a row, a column falls into all the cache's sets.
    const std::int64_t lines = divide_up(row, line_bytes) | 1;
    stored[order[0]] = lines * line_bytes / block.element_bytes();
  }
  block.strides = geometry::dense_view(stored, order).strides;
  return block;
}

std::unique_ptr<Batches> KernelCache::copy(const TypedView& from, const TypedView& to,
                                           std::int64_t bytes_per_call) {
  const std::vector<Batch> batches{{{from.extents, from.view(), to.view(), from.element_bytes()}}};
  if (on_device_) return std::make_unique<GpuCopy>(batches, nullptr);
  return std::make_unique<HostBatches>(batches, stores_for(bytes_per_call), one_thread_);
}

std::int64_t KernelCache::allocate() {
  std::int64_t bytes = engine_->allocate();
  for (TileBuffer& buffer : tiles) bytes += buffer.allocate(on_device_, pool_.size());
  return bytes;
}

}  // namespace gridloom::kernels
