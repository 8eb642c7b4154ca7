#include "kernels/host/host_sums.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "kernels/host/kernels.hpp"
#include "kernels/host/odometer.hpp"
#include "kernels/sum_parts.hpp"

namespace gridloom::kernels {
namespace {

using schedule::Sum;

/// What a sweep does to each number of its block.
enum class Update { zero, copy, scale, add, add_scaled, add_and_zero };

template <class T, Update update>
[[gnu::always_inline]] inline void update_number(int factor, std::byte* from, std::byte* to) {
  T value{};
  if constexpr (update != Update::zero) std::memcpy(&value, from, sizeof value);
  if constexpr (update == Update::scale || update == Update::add_scaled) {
    value = times(factor, value);
  }
  if constexpr (update >= Update::add) {
    T before;
    std::memcpy(&before, to, sizeof before);
    value = static_cast<T>(before + value);
  }
  std::memcpy(to, &value, sizeof value);
  if constexpr (update == Update::add_and_zero) {
    const T zero{};
    std::memcpy(from, &zero, sizeof zero);
  }
}

/// The compiler vectorises this.
template <class T, Update update>
void update_run(std::int64_t bytes, int factor, std::byte* __restrict from,
                std::byte* __restrict to) {
  for (std::int64_t at = 0; at < bytes; at += sizeof(T)) {
    update_number<T, update>(factor, from + at, to + at);
  }
}

/// Runs have `numbers` each, or any number if that is 0.
template <class T, Update update, int numbers>
void sweep_block(const Loops& loops, int factor, std::byte* from, std::byte* to) {
  // These are copies because a store through `to` might alias a reference.
  const std::int64_t run_bytes = numbers > 0 ? numbers * sizeof(T) : loops.run_bytes;
  const Loops::Loop inner = loops.loops[0];
  const Loops::Loop outer = loops.loops[1];
  Odometer plane(loops, 2);
  do {
    for (std::int64_t j = 0; j < outer.count; ++j) {
      std::byte* const in = from + plane.from() + j * outer.from_stride;
      std::byte* const out = to + plane.to() + j * outer.to_stride;
      for (std::int64_t i = 0; i < inner.count; ++i) {
        update_run<T, update>(run_bytes, factor, in + i * inner.from_stride,
                              out + i * inner.to_stride);
      }
    }
  } while (plane.advance());
}

/// The faces across the fastest axis have runs of a number or two, which cannot repay a loop.
template <Update update>
auto sweep_kernel(PartType type, std::int64_t numbers) {
  return with_part_type(type, [&]<class T>(T /*zero*/) {
    if (numbers > 2) return &sweep_block<T, update, 0>;
    return numbers == 1 ? &sweep_block<T, update, 1> : &sweep_block<T, update, 2>;
  });
}

/// With no `term`, it zeroes the block.
auto sweep_kernel(const Sum& sum, const Sum::Term* term, std::int64_t run_bytes) {
  const PartType type = part_type_of(sum.element);
  const std::int64_t numbers = run_bytes / sum.element.part_bytes;
  if (term == nullptr) return sweep_kernel<Update::zero>(type, numbers);
  if (term->source == Sum::moved) return sweep_kernel<Update::add_and_zero>(type, numbers);
  if (sum.accumulates || term != sum.terms.data()) {
    return term->factor == 1 ? sweep_kernel<Update::add>(type, numbers)
                             : sweep_kernel<Update::add_scaled>(type, numbers);
  }
  return term->factor == 1 ? sweep_kernel<Update::copy>(type, numbers)
                           : sweep_kernel<Update::scale>(type, numbers);
}

}  // namespace

HostSums::HostSums(const std::vector<schedule::SumPass>& passes, ThreadPool& pool) : pool_(pool) {
  for (const schedule::SumPass& pass : passes) {
    std::vector<Sweep>& sweeps = passes_.emplace_back();
    for (const Sum& sum : pass) {
      if (sum.terms.empty()) sweeps.push_back(sweep_for(sum, nullptr));
      for (const Sum::Term& term : sum.terms) {
        const Sweep sweep = sweep_for(sum, &term);
        // The block at the other end of the rows is never far back.
        const auto recent = std::span(sweeps).last(std::min<std::size_t>(sweeps.size(), 64));
        if (std::ranges::none_of(recent, [&](Sweep& earlier) { return join(earlier, sweep); })) {
          sweeps.push_back(sweep);
        }
      }
    }
  }
}

HostSums::Sweep HostSums::sweep_for(const Sum& sum, const Sum::Term* term) {
  const Shape shape{sum.box.extents(), term != nullptr ? term->view : sum.view, sum.view,
                    sum.element.bytes};
  const Loops loops = reduce(shape);
  const std::int64_t pieces = loops.depth > 0 ? loops.loops[loops.depth - 1].count : 1;
  return {sweep_kernel(sum, term, loops.run_bytes),
          loops,
          term != nullptr ? term->factor : 0,
          term != nullptr && term->source == Sum::workspace,
          sum.field,
          std::min(pieces, shape.bytes() / least_bytes_per_thread),
          sum.terms.size() == 1};
}

/// The two faces across the fastest axis share their cache lines. Joined, they take turns plane by
/// plane, and memory is passed over once.
bool HostSums::join(Sweep& earlier, const Sweep& later) {
  Loops& loops = earlier.loops;
  const auto work_of = [](const Sweep& sweep) {
    return std::tuple(sweep.kernel, sweep.factor, sweep.reads_workspace, sweep.field,
                      sweep.is_whole_sum, sweep.loops.run_bytes, sweep.loops.depth);
  };
  const auto steps_of = [](const Loops::Loop& loop) {
    return std::tuple(loop.count, loop.from_stride, loop.to_stride);
  };
  const Loops::Loop turns{2, later.loops.from_offset - loops.from_offset,
                          later.loops.to_offset - loops.to_offset};
  if (!later.is_whole_sum || loops.depth < 2 || loops.depth == max_axes ||
      work_of(earlier) != work_of(later) || std::abs(turns.to_stride) >= loops.loops[0].to_stride ||
      !std::ranges::equal(loops.loops, later.loops.loops, {}, steps_of, steps_of)) {
    return false;
  }
  std::shift_right(loops.loops.begin() + 1, loops.loops.end(), 1);
  loops.loops[1] = turns;
  ++loops.depth;
  return true;
}

void HostSums::run(std::size_t index, std::span<const Buffers> fields, Stream /*stream*/) const {
  for_each_field(passes_[index], fields,
                 [&](const Sweep& sweep, const Buffers& field) { run(sweep, field); });
}

void HostSums::run(const Sweep& sweep, const Buffers& field) const {
  // Only the field is ever zeroed.
  std::byte* const from = sweep.reads_workspace ? const_cast<std::byte*>(field.from) : field.to;
  const std::int64_t parts = std::min<std::int64_t>(sweep.most_threads, pool_.size());
  if (parts <= 1) return sweep.kernel(sweep.loops, sweep.factor, from, field.to);
  pool_.run([&](int part) {
    if (part >= parts) return;
    const Loops mine = share(sweep.loops, sweep.loops.depth - 1, part, parts);
    sweep.kernel(mine, sweep.factor, from, field.to);
  });
}

}  // namespace gridloom::kernels
