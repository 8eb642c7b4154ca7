#include "fft/workshop.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "copy/host/cache_line.hpp"
#include "copy/host_batches.hpp"
#include "support/integer.hpp"

namespace gridloom::fft {
namespace {

/// A huge page is contiguous, so a tile in one spreads evenly over the cache's sets.
device::Buffer allocate_on_host(std::int64_t bytes) {
  const std::int64_t alignment = bytes >= 256 * kib ? 2 * mib : 4 * kib;
  bytes = round_up(bytes, alignment);
  auto* memory = static_cast<std::byte*>(std::aligned_alloc(alignment, bytes));
  if (memory == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate {} bytes of tiles", bytes);
  if (alignment == 2 * mib) madvise(memory, bytes, MADV_HUGEPAGE);
  std::memset(memory, 0, bytes);
  return {memory, std::free};
}

/// Short rows are left as they are: padding would waste more than it saves.
constexpr std::int64_t least_padded_row = 8 * copy::line_bytes;

}  // namespace

void Scratch::need(std::int64_t bytes) { bytes_ = std::max(bytes_, round_up(bytes, 256)); }

std::int64_t Scratch::allocate(const exchange::Site& site, int lanes) {
  if (bytes_ == 0) return 0;
  memory_ = site.on_device() ? device::allocate(lanes * bytes_) : allocate_on_host(lanes * bytes_);
  return lanes * bytes_;
}

Workshop::Workshop(exchange::Site& site, std::string name, const Problem& problem,
                   const Order& field_order, std::int64_t pencil_bytes,
                   std::unique_ptr<Engine> engine)
    : site_(site),
      name_(std::move(name)),
      problem_(problem),
      field_order_(field_order),
      pencil_bytes_(pencil_bytes),
      engine_(std::move(engine)) {}

// FFTW is fastest on contiguous lines, and a GPU's library wants all other axes as one batch.
Order Workshop::order_for(const AxisList<int>& axes, std::optional<int> fastest) const {
  Order order;
  const auto add = [&](int axis) {
    if (!contains(order, axis)) order.push_back(axis);
  };
  if (fastest) add(*fastest);
  for (const int axis : axes) {
    if (problem_.is_fourier(axis)) add(axis);
  }
  for (const int axis : axes) add(axis);
  for (const int axis : field_order_) add(axis);
  return order;
}

// A tile on the host that is a plane has rows along no other axis, so those must stay rows.
Order Workshop::arrival_order(const AxisList<int>& done, const AxisList<int>& next) const {
  if (site_.on_device() || done.size() < 2) return order_for(next);
  return order_for(next, order_for(done)[0]);
}

Block Workshop::buffer_for(const AxisList<int>& axes, const Extents& extents,
                           bool is_complex) const {
  Block block{extents, {}, problem_.types.real_bytes, is_complex};
  const Order order = order_for(axes);
  Extents stored = extents;
  const std::int64_t row = extents[order[0]] * block.element_bytes();
  if (!site_.on_device() && row >= least_padded_row) {
    // With an odd number of lines in a row, a column falls into all the cache's sets.
    const std::int64_t lines = divide_up(row, copy::line_bytes) | 1;
    stored[order[0]] = lines * copy::line_bytes / block.element_bytes();
  }
  block.strides = geometry::dense_view(stored, order).strides;
  return block;
}

std::int64_t Workshop::tile_bytes() const {
  return site_.on_device() ? slice_bytes() : std::min(slice_bytes(), 512 * kib);
}

std::int64_t Workshop::slice_bytes() const {
  if (*site_.options.chunk_bytes > 0) return 8 * *site_.options.chunk_bytes;
  return std::clamp(pencil_bytes_ / 16, 4 * mib, 64 * mib);
}

std::unique_ptr<copy::Batches> Workshop::copy(const Block& from, const Block& to,
                                              std::int64_t bytes_per_call) {
  const std::vector<copy::Batch> batches{
      {{from.extents, from.view(), to.view(), from.element_bytes()}}};
  if (site_.on_device()) return exchange::prepare(site_, batches, bytes_per_call, nullptr);
  return std::make_unique<copy::HostBatches>(batches, copy::stores_for(bytes_per_call),
                                             one_thread_);
}

std::int64_t Workshop::allocate() {
  std::int64_t bytes = engine_->allocate();
  for (Scratch& scratch : tiles) bytes += scratch.allocate(site_, site_.pool.size());
  for (Scratch& scratch : slices) bytes += scratch.allocate(site_, 1);
  return bytes;
}

}  // namespace gridloom::fft
