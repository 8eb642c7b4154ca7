#include "kernels/gpu/gpu_sums.hpp"

#include <algorithm>
#include <utility>

#include "kernels/gpu/tasks.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {
namespace {

using schedule::Sum;

/// Late blocks wait, and so take the places of copying blocks that may.
constexpr int most_late_blocks = gpu::max_waiting_blocks / 2;

/// The slowest loop that fills a thread, which leaves neighbouring numbers to neighbouring threads.
int loop_to_step(const SumLoops& loops) {
  for (int loop = loops.depth - 1; loop >= 0; --loop) {
    if (loops.counts[loop] >= gpu::numbers_per_thread) return loop;
  }
  return static_cast<int>(std::ranges::max_element(loops.counts) - loops.counts.begin());
}

struct SumTables {
  std::vector<gpu::SumTile> tiles;
  std::vector<gpu::SumJob> jobs;
  std::vector<gpu::SumTerm> terms;

  void add(const SumLoops& loops) {
    const Sum& sum = *loops.sum;
    const int stepped = loop_to_step(loops);
    SumLoops::ByLoop counts = loops.counts;
    const std::int64_t step = counts[stepped] = divide_up(counts[stepped], gpu::numbers_per_thread);
    std::int64_t threads = 1;
    for (const std::int64_t count : counts) threads *= count;
    if (std::ssize(tiles) + threads / gpu::sum_tile_threads > gib / gpu::sum_tile_threads) {
      fail(ErrorKind::unsupported, "a halo has more sums than one launch can count");
    }
    const auto place_of = [&](const SumLoops::Place& place) {
      gpu::SumPlace made{place.offset, step * place.strides[stepped], {}};
      std::ranges::copy(place.strides, made.strides);
      return made;
    };

    gpu::SumJob job{.place = place_of(loops.places[0]),
                    .count = {},
                    .threads = static_cast<std::uint32_t>(threads),
                    .stepped = stepped,
                    .numbers = static_cast<std::uint32_t>(loops.counts[stepped] / step),
                    .with_more = static_cast<std::uint32_t>(loops.counts[stepped] % step),
                    .terms = static_cast<std::uint32_t>(sum.terms.size()),
                    .type = part_type_of(sum.element),
                    .accumulates = sum.accumulates};
    std::ranges::transform(counts, job.count, gpu::Divisor::of);
    for (std::uint32_t first = 0; first < job.threads; first += gpu::sum_tile_threads) {
      tiles.push_back({static_cast<std::uint32_t>(jobs.size()),
                       static_cast<std::uint32_t>(terms.size()), first, sum.field});
    }
    jobs.push_back(job);
    for (std::size_t t = 0; t < sum.terms.size(); ++t) {
      terms.push_back({place_of(loops.places[1 + t]), sum.terms[t].source, sum.terms[t].factor});
    }
  }
};

/// Keeps a copy of `values` in `buffer`, and returns its address.
template <class T>
const T* upload_to(device::Buffer& buffer, const std::vector<T>& values) {
  buffer = gpu::upload(values.data(), values.size() * sizeof(T));
  return reinterpret_cast<const T*>(buffer.get());
}

}  // namespace

GpuSums::GpuSums(const std::vector<schedule::SumPass>& passes, const gpu::DeviceState* device_state)
    : starts_early_(gpu::load_kernels()) {
  SumTables tables;
  for (const schedule::SumPass& pass : passes) {
    // Tiles that take a number or two from each row last longest, so they start first.
    std::vector<SumLoops> sums = loops_of(pass);
    std::ranges::stable_sort(sums, {}, [](const SumLoops& loops) {
      return std::pair(!loops.sum->is_early, loops.counts[0] >= gpu::numbers_per_thread);
    });
    for (const SumLoops& loops : sums) {
      tables.add(loops);
      if (loops.sum->is_early) early_tiles_ = tables.tiles.size();
    }
    pass_ends_.push_back(tables.tiles.size());
  }
  is_unlike_ = !tables.tiles.empty() && tables.tiles.front().field >= 0;
  tables.terms.emplace_back();
  work_ = {upload_to(tiles_, tables.tiles), upload_to(jobs_, tables.jobs),
           upload_to(terms_, tables.terms), device_state};
  upload_to(handovers_, std::vector(most_late_blocks, gpu::unsettled));
}

void GpuSums::begin(std::span<const Buffers> fields) {
  std::ranges::copy(fields, work_.buffers);
  sweeps_ = is_unlike_ ? 1 : fields.size();
  launched_ = 0;
}

gpu::SumTiles GpuSums::take_until(std::uint32_t end) {
  if (end <= launched_) return {};
  const std::uint32_t first = std::exchange(launched_, end);
  return {first, gpu::Divisor::of(end - first), (end - first) * sweeps_};
}

void GpuSums::launch_with(const gpu::Launch& copies, int blocks, bool complete, Stream stream) {
  if (copies.element != 0) return gpu::launch(copies, blocks, stream);
  work_.tiles = take_until(early_tiles_);
  const bool are_few =
      (pass_ends_.front() - launched_) * sweeps_ <= most_late_blocks * gpu::sum_tiles_per_block;
  const gpu::SumTiles late = take_until(complete && are_few ? pass_ends_.front() : 0);
  if (launched_ == 0) return gpu::launch(copies, blocks, stream);
  if ((copies.phases & gpu::await_ready) != 0) {
    blocks = std::min(blocks, gpu::max_waiting_blocks - late.blocks());
  }
  gpu::launch({copies, static_cast<std::uint32_t>(blocks), work_, late,
               reinterpret_cast<std::uint32_t*>(handovers_.get())},
              stream);
}

void GpuSums::end(Stream stream) {
  for (const std::uint32_t end : pass_ends_) {
    work_.tiles = take_until(end);
    if (work_.tiles.count > 0) gpu::launch(work_, starts_early_, stream);
  }
}

}  // namespace gridloom::kernels
