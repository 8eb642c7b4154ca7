#include "kernels/gpu/tasks.hpp"

#include <algorithm>
#include <bit>

#include "geometry/cut.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::gpu {
namespace {

/// Moves the loops that are read and written fastest to the front, if tiles of `element`-byte cells
/// would help. An `element` of 0 is still open, and is then decided.
bool arrange_for_tiles(Loops& loops, std::uint32_t& element) {
  constexpr std::int64_t thinnest = 8;
  const std::int64_t run = loops.run_bytes;
  auto* const first = loops.loops.begin();
  auto* const read = std::find_if(first, first + loops.depth,
                                  [&](const Loops::Loop& loop) { return loop.from_stride == run; });
  const bool permutes = read != first + loops.depth && read != first && first->to_stride == run &&
                        read->count >= thinnest && first->count >= thinnest;
  const bool has_kernel =
      element != 0 ? run == element : run <= 16 && std::has_single_bit(std::uint64_t(run));
  if (!permutes || !has_kernel) return false;
  std::rotate(first, read, read + 1);
  element = static_cast<std::uint32_t>(run);
  return true;
}

Job make_job(const Shape& shape, std::int64_t tile_bytes, std::uint32_t& element) {
  Loops loops = reduce(shape);
  const bool permutes = arrange_for_tiles(loops, element);
  Job job{};
  job.from_offset = loops.from_offset;
  job.to_offset = loops.to_offset;
  job.run = Divisor::of(loops.run_bytes);
  job.depth = loops.depth;
  job.bytes = static_cast<std::uint32_t>(shape.bytes());

  std::int64_t alignment = permutes ? 0 : loops.run_bytes;
  std::int64_t tiles = 1;
  for (int i = 0; i < loops.depth; ++i) {
    auto [count, from_stride, to_stride] = loops.loops[i];
    job.from_stride[i] = from_stride;
    job.to_stride[i] = to_stride;
    if (permutes && i < 2) {  // On one side this loop makes the runs, and on the other it phases.
      const int cell = static_cast<int>(element);
      alignment |= count * cell | (i == 0 ? to_stride : from_stride);
      (i == 0 ? job.width : job.height) = static_cast<std::uint32_t>(count);
      count = divide_up(count, i == 0 ? tile_width(cell) : tile_height(cell));
    } else {
      alignment |= from_stride | to_stride;
    }
    job.count[i] = Divisor::of(count);
    tiles *= count;
  }
  job.alignment = static_cast<std::uint32_t>(alignment);
  job.tiles = static_cast<std::uint32_t>(permutes ? tiles : divide_up(job.bytes, tile_bytes));
  return job;
}

/// A small copy is bound by latency, so it spreads over more blocks.
std::int64_t tile_bytes_for(const std::vector<CopyRequest>& requests) {
  std::int64_t bytes = 0;
  for (const CopyRequest& request : requests) bytes += request.shape.bytes();
  if (bytes < mib) return 8 * kib;
  return bytes < 16 * mib ? 16 * kib : 32 * kib;
}

}  // namespace

TaskTable::TaskTable(const std::vector<std::vector<CopyRequest>>& groups)
    : multiprocessors_(device::properties(device::current()).multiprocessors) {
  load_kernels();
  std::vector<Task> tasks;
  for (const std::vector<CopyRequest>& requests : groups) {
    Group group{.first_task = tasks.size(),
                .tile_bytes = static_cast<std::uint32_t>(tile_bytes_for(requests))};
    for (const CopyRequest& request : requests) {
      const Shape& shape = request.shape;
      if (shape.bytes() == 0) continue;
      group.is_unlike = shape.field >= 0;
      const std::int64_t most_cells = std::max<std::int64_t>(1, gib / shape.element_bytes);
      for (const Box& part : geometry::cut(shape.extents, shape.from, shape.to, most_cells)) {
        const auto job = [&](const geometry::View& to) {
          return make_job(
              {part.extents(), shape.from.at(part.lo), to.at(part.lo), shape.element_bytes},
              group.tile_bytes, group.element);
        };
        Task task{job(shape.to), job(request.buffered.value_or(shape.to)),
                  request.from,  request.to,
                  group.tiles,   0,
                  request.peer,  shape.field};
        task.end_tile = group.tiles += std::max(task.into_array.tiles, task.buffered.tiles);
        if (group.tiles > (1U << 30U) / max_fields) {
          fail(ErrorKind::unsupported, "a copy has more tiles than one launch can count");
        }
        tasks.push_back(task);
        for (auto t = group.task_count++; t < near_tasks; ++t) group.first_ends[t] = group.tiles;
      }
    }
    groups_.push_back(group);
  }
  tasks_ = upload(tasks.data(), tasks.size() * sizeof(Task));
}

Launch TaskTable::launch_for(std::size_t index, Launch work) const {
  const Group& group = groups_[index];
  work.tasks = reinterpret_cast<const Task*>(tasks_.get()) + group.first_task;
  work.task_count = group.task_count;
  work.tiles = group.tiles;
  work.tile_bytes = group.tile_bytes;
  work.element = group.element;
  work.is_unlike = group.is_unlike;
  work.first_ends = group.first_ends;
  return work;
}

int TaskTable::blocks_for(const Launch& work) const {
  const int tiles = std::max(1, static_cast<int>(work.tiles) * work.sweeps());
  if (work.peer_count == 0) return tiles;
  // A block of an exchange has its signals to see to, which pays only if it then stays.
  if ((work.phases & await_ready) != 0) {
    return std::min({tiles, resident_blocks * multiprocessors_, max_waiting_blocks});
  }
  // Any more would spread the accesses in flight so widely that memory slows down.
  constexpr int drawing_blocks = 3;
  return std::min(tiles, drawing_blocks * multiprocessors_);
}

device::Buffer upload(const void* values, std::size_t bytes) {
  if (bytes == 0) return {};
  device::Buffer buffer = device::allocate(static_cast<std::int64_t>(bytes));
  const device::OwnedStream stream = device::make_stream();
  device::copy(buffer.get(), values, static_cast<std::int64_t>(bytes), device::stream_of(stream));
  device::synchronize(device::stream_of(stream));
  return buffer;
}

}  // namespace gridloom::kernels::gpu
