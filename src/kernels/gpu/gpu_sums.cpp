#include "kernels/gpu/gpu_sums.hpp"

#include <algorithm>

#include "geometry/cut.hpp"
#include "kernels/gpu/tasks.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {
namespace {

using schedule::Sum;

struct SumTables {
  std::vector<gpu::SumTile> tiles;
  std::vector<gpu::SumJob> jobs;
  std::vector<gpu::SumTerm> terms;

  /// `block` counts from the corner of the sum's.
  void add(const Sum& sum, const Box& block) {
    const std::int64_t parts = sum.element.bytes / sum.element.part_bytes;
    Order axes;  // Those that need a loop, fastest first.
    for (const int a : geometry::order_of(sum.view)) {
      if (block.extent(a) > 1) axes.push_back(a);
    }
    const auto place_of = [&](const geometry::View& view) {
      gpu::Strided place{view.at(block.lo).offset * sum.element.bytes, {}};
      std::int64_t* stride = place.strides;
      if (parts > 1) *stride++ = sum.element.part_bytes;
      for (const int a : axes) *stride++ = view.strides[a] * sum.element.bytes;
      return place;
    };

    gpu::SumJob job{};
    job.place = place_of(sum.view);
    if (parts > 1) job.count[job.depth++] = gpu::Divisor::of(parts);
    for (const int a : axes) job.count[job.depth++] = gpu::Divisor::of(block.extent(a));
    job.numbers = static_cast<std::uint32_t>(block.volume() * parts);
    job.terms = static_cast<std::uint32_t>(sum.terms.size());
    job.type = part_type_of(sum.element);
    job.accumulates = sum.accumulates;

    constexpr std::uint32_t tile_numbers = gpu::block_threads * gpu::numbers_per_thread;
    for (std::uint32_t first = 0; first < job.numbers; first += tile_numbers) {
      tiles.push_back({static_cast<std::uint32_t>(jobs.size()),
                       static_cast<std::uint32_t>(terms.size()), first, sum.field});
    }
    jobs.push_back(job);
    for (const Sum::Term& term : sum.terms) {
      terms.push_back({place_of(term.view), term.source, term.factor});
    }
  }
};

template <class T>
device::Buffer upload_all(const std::vector<T>& values) {
  return gpu::upload(values.data(), values.size() * sizeof(T));
}

}  // namespace

GpuSums::GpuSums(const std::vector<schedule::SumPass>& passes, const gpu::DeviceState* device_state)
    : device_state_(device_state), starts_early_(gpu::load_kernels()) {
  SumTables tables;
  for (const schedule::SumPass& sums : passes) {
    Pass pass{tables.tiles.size()};
    for (const Sum& sum : sums) {
      const std::int64_t most_cells = std::max<std::int64_t>(1, gib / sum.element.bytes);
      for (const Box& block : geometry::cut(sum.box.extents(), sum.view, sum.view, most_cells)) {
        tables.add(sum, block);
      }
      pass.is_unlike = sum.field >= 0;
    }
    pass.tiles = static_cast<int>(tables.tiles.size() - pass.first_tile);
    passes_.push_back(pass);
  }
  tiles_ = upload_all(tables.tiles);
  jobs_ = upload_all(tables.jobs);
  terms_ = upload_all(tables.terms);
}

void GpuSums::run(std::size_t index, std::span<const Buffers> fields, Stream stream) const {
  const Pass& pass = passes_[index];
  if (pass.tiles == 0) return;
  gpu::SumLaunch work{reinterpret_cast<const gpu::SumTile*>(tiles_.get()) + pass.first_tile,
                      reinterpret_cast<const gpu::SumJob*>(jobs_.get()),
                      reinterpret_cast<const gpu::SumTerm*>(terms_.get()),
                      gpu::Divisor::of(pass.tiles), device_state_};
  std::ranges::copy(fields, work.buffers);
  const int sweeps = pass.is_unlike ? 1 : static_cast<int>(fields.size());
  gpu::launch(work, pass.tiles * sweeps, starts_early_, stream);
}

}  // namespace gridloom::kernels
