// A reduction's passes on the host's threads.
#include <algorithm>
#include <type_traits>

#include "kernels/host/thread_pool.hpp"
#include "kernels/reduce/host_loops.hpp"
#include "kernels/reduce/launch.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::reduction {
namespace {

/// Neighbouring lanes, of which lane `l` belongs to `totals[l % width]`.
template <class Accumulator>
class Strip {
 public:
  using Value = typename Accumulator::Value;

  Strip(const HostLoops& loops, Accumulator* totals, std::int64_t width, std::int64_t lanes)
      : loops_(loops), totals_(totals), width_(width), count_(lanes) {
    restart();
  }

  /// Takes reads that lie `stride` apart, with a term for each of the first `count` lanes.
  void add(const Value* terms, std::int64_t stride, std::int64_t reads, std::int64_t count) {
    for (std::int64_t r = 0; r < reads;) {
      const int batch = reads - r >= reads_per_batch ? reads_per_batch : 1;
      const Value* const first = terms + r * stride;
      const bool fits =
          (batch > 1 ? loops_.add_batch : loops_.add_read)(first, stride, count, lanes_);
      r += batch;
      reads_ += batch;
      if (fits && reads_ + reads_per_batch <= terms_per_carry) continue;
      flush();
      if constexpr (is_binned) add_skipped(first, stride, batch, count);
      restart();
    }
  }

  void flush() {
    for_each_lane(count_, [&](std::int64_t l, Accumulator& total) {
      if constexpr (is_binned) {
        Shares shares{};
        for (int b = 0; b < BinnedSum::bins; ++b) shares.of[b] = lanes_.words[b][l];
        total.add(shares);
        total.carry();
      } else {
        total.merge({lanes_.words[0][l]});
      }
    });
  }

 private:
  static constexpr bool is_binned = std::is_base_of_v<BinnedSum, Accumulator>;

  template <class Visit>
  void for_each_lane(std::int64_t count, const Visit& visit) {
    for (std::int64_t l = 0, t = 0; l < count; ++l, t = t + 1 < width_ ? t + 1 : 0) {
      visit(l, totals_[t]);
    }
  }

  void add_skipped(const Value* terms, std::int64_t stride, int reads, std::int64_t count) {
    for_each_lane(count, [&](std::int64_t l, Accumulator& total) {
      bool fits = true;
      for (int r = 0; r < reads; ++r) fits &= fits_bins(terms[l + r * stride] * lanes_.scale[l]);
      if (fits) return;
      for (int r = 0; r < reads; ++r) total.add(terms[l + r * stride]);
      total.carry();
    });
  }

  void restart() {
    reads_ = 0;
    for (auto& row : lanes_.words) std::fill_n(row, count_, 0);
    if constexpr (is_binned) {
      for_each_lane(count_, [&](std::int64_t l, auto& total) { lanes_.scale[l] = total.scale(); });
    }
  }

  Lanes lanes_;
  const HostLoops& loops_;
  Accumulator* totals_;
  std::int64_t width_;
  std::int64_t count_;
  std::int64_t reads_ = 0;
};

/// Calls `body(index)` for each index below `count`, with a range of them on each thread.
template <class Body>
void share(ThreadPool& pool, std::int64_t count, const Body& body) {
  pool.run([&](int part) {
    const std::int64_t end = count * (part + 1) / pool.size();
    for (std::int64_t index = count * part / pool.size(); index < end; ++index) body(index);
  });
}

/// Calls `visit(offset, stride, reads, count)` for a segment's reads, from `first_lane` on. Those
/// of one call lie `stride` apart, and have `count` terms each.
template <class Visit>
void for_each_read(const Walk& walk, std::int64_t segment, std::int64_t first_lane,
                   std::int64_t lanes, const Visit& visit) {
  const Loops::Loop& inner = walk.reads.loop[0];
  walk.for_each_run(segment, inner.extent, [&](Loops::Place place, std::int64_t reads) {
    // The last read of a line may be short. That is all of this run, or its end.
    const std::int64_t last = std::min(
        lanes, walk.line - place.in_line - (reads - 1) * inner.stride_in_line - first_lane);
    const std::int64_t whole = last == lanes ? reads : inner.stride_in_line == 0 ? 0 : reads - 1;
    const std::int64_t offset = place.offset + first_lane;
    visit(offset, inner.stride, whole, lanes);
    visit(offset + whole * inner.stride, inner.stride, reads - whole, last);
  });
}

template <class Accumulator>
void accumulate(const Accumulation& work, const HostLoops& loops, ThreadPool& pool) {
  const Walk& walk = work.walk;
  const std::int64_t groups = walk.groups.iterations;
  const std::int64_t strips = divide_up(walk.width, host_lanes);
  share(pool, walk.segments * groups * strips, [&](std::int64_t task) {
    const std::int64_t first_lane = task % strips * host_lanes;
    const std::int64_t group = task / strips % groups;
    const std::int64_t segment = task / strips / groups;
    const auto* terms = reinterpret_cast<const typename Accumulator::Value*>(work.first_term) +
                        walk.groups.place_of(group).offset;
    Accumulator* const totals = reinterpret_cast<Accumulator*>(work.accumulators) +
                                segment * walk.results() + group * walk.width + first_lane;
    if (walk.width == 1) {
      Accumulator total;  // Not in place, where it would share a cache line with other threads'.
      for_each_read(walk, segment, 0, walk.fold,
                    [&](auto offset, auto stride, auto reads, auto count) {
                      for (; reads > 0; --reads, offset += stride)
                        loops.add_to_one(terms + offset, count, &total);
                    });
      *totals = total;
      return;
    }
    const std::int64_t width = std::min(host_lanes, walk.width - first_lane);
    std::fill_n(totals, width, Accumulator());
    Strip strip(loops, totals, width, width * walk.fold);
    for_each_read(walk, segment, first_lane, width * walk.fold,
                  [&](auto offset, auto stride, auto reads, auto count) {
                    strip.add(terms + offset, stride, reads, count);
                  });
    strip.flush();
  });
}

}  // namespace

void run_on_host(Method method, const Accumulation& work, ThreadPool& pool) {
  with_accumulator(method, [&](auto accumulator) {
    accumulate<decltype(accumulator)>(work, host_loops(method), pool);
  });
}

void run_on_host(Method method, const Merge& work, ThreadPool& pool) {
  with_accumulator(method, [&]<class Accumulator>(Accumulator) {
    share(pool, work.remaining * work.results, [&](std::int64_t index) {
      work.run(reinterpret_cast<Accumulator*>(work.accumulators),
               reinterpret_cast<typename Accumulator::Value*>(work.values), index);
    });
  });
}

}  // namespace gridloom::kernels::reduction
