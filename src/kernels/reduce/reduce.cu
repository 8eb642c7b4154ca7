// A reduction's kernels. Their threads share nothing.
#include <kernel_dialect.hpp>

#include "kernels/reduce/launch.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::reduction {
namespace {

/// How many loads a thread has in flight.
constexpr int batch = 8;

/// Calls `body(index)` for each index below `count`, on a thread of its own.
template <class Body>
GRIDLOOM_DEVICE void each_in_grid(std::int64_t count, const Body& body) {
  device::each_thread<gpu_block_threads>([&](int thread) {
    const std::int64_t index = std::int64_t{device::block_index()} * gpu_block_threads + thread;
    if (index < count) body(index);
  });
}

template <class Accumulator>
GRIDLOOM_DEVICE void add_strided(Accumulator& total, const std::byte* at, std::int64_t stride,
                                 int count) {
  using Value = typename Accumulator::Value;
  GRIDLOOM_NO_UNROLL
  for (; count > 0; count -= batch, at += batch * stride) {
    Value terms[batch] = {};
    GRIDLOOM_UNROLL
    for (int t = 0; t < batch; ++t) {
      if (t < count) terms[t] = device::load_global<Value>(at + t * stride);
    }
    GRIDLOOM_UNROLL
    for (int t = 0; t < batch; ++t) {
      if (t < count) total.add(terms[t]);
    }
  }
  total.carry();
}

constexpr std::int64_t threads_of(const Walk& walk) { return walk.sets * walk.results(); }

template <class Accumulator>
GRIDLOOM_KERNEL(gpu_block_threads, gpu_resident_blocks)
void accumulate(GRIDLOOM_CONSTANT Accumulation work) {
  constexpr std::int64_t bytes = sizeof(typename Accumulator::Value);
  const Walk& walk = work.walk;
  each_in_grid(threads_of(walk), [&](std::int64_t index) {
    const std::int64_t lane = index % walk.lanes();
    const std::int64_t group = index / walk.lanes() % walk.groups.iterations;
    const std::int64_t segment = index / walk.lanes() / walk.groups.iterations;
    const std::byte* first = work.first_term + (walk.groups.place_of(group).offset + lane) * bytes;
    const Loops::Loop& inner = walk.reads.loop[0];

    Accumulator total;
    walk.for_each_run(segment, terms_per_carry, [&](Loops::Place place, std::int64_t count) {
      // The last read of a line may be short. That is all of this run, or its end.
      if (place.in_line + (count - 1) * inner.stride_in_line + lane >= walk.line) {
        count = inner.stride_in_line == 0 ? 0 : count - 1;
      }
      add_strided(total, first + place.offset * bytes, inner.stride * bytes,
                  static_cast<int>(count));
    });
    const std::int64_t set = segment * walk.fold + lane / walk.width;
    auto* all = reinterpret_cast<Accumulator*>(work.accumulators);
    all[set * walk.results() + group * walk.width + lane % walk.width] = total;
  });
}

template <class Accumulator>
GRIDLOOM_KERNEL(gpu_block_threads, 1)
void merge(GRIDLOOM_CONSTANT Merge work) {
  each_in_grid(work.remaining * work.results, [&](std::int64_t index) {
    work.run(reinterpret_cast<Accumulator*>(work.accumulators),
             reinterpret_cast<typename Accumulator::Value*>(work.values), index);
  });
}

device::Grid grid_of(std::int64_t threads) {
  return {static_cast<int>(divide_up(threads, gpu_block_threads)), gpu_block_threads};
}

}  // namespace

void load_gpu_kernels(Method method) {
  with_accumulator(method, [](auto accumulator) {
    device::load_kernel(accumulate<decltype(accumulator)>);
    device::load_kernel(merge<decltype(accumulator)>);
  });
}

void launch(Method method, const Accumulation& work, Stream stream) {
  with_accumulator(method, [&](auto accumulator) {
    device::launch_kernel(accumulate<decltype(accumulator)>, grid_of(threads_of(work.walk)), stream,
                          work);
  });
}

void launch(Method method, const Merge& work, Stream stream) {
  with_accumulator(method, [&](auto accumulator) {
    device::launch_kernel(merge<decltype(accumulator)>, grid_of(work.remaining * work.results),
                          stream, work);
  });
}

}  // namespace gridloom::kernels::reduction
