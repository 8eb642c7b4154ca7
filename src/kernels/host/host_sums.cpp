#include "kernels/host/host_sums.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/host/kernels.hpp"

namespace gridloom::kernels {
namespace {

using schedule::Sum;
using Pointers = SumSweep::Pointers;

/// How far prefetching leads a sweep across rows, each of which is a miss of its own.
constexpr std::int64_t rows_ahead = 16;

/// What a sweep does to each number of its block.
enum class Update { zero, copy, scale, combine, add, add_and_zero };

/// Updates `bytes` at once. All loads come before the stores, so the compiler makes vectors of
/// them.
template <class T, Update update, int bytes>
[[gnu::always_inline]] inline void update_bytes(std::array<int, 2> factors, std::byte* to,
                                                std::byte* first, const std::byte* second) {
  std::array<T, bytes / sizeof(T)> values{};
  for (std::size_t i = 0; i < values.size() && update != Update::zero; ++i) {
    const auto load = [&](const std::byte* run) {
      T value;
      std::memcpy(&value, run + i * sizeof(T), sizeof(T));
      return value;
    };
    T value = load(first);
    if (update >= Update::scale && update <= Update::add) value = times(factors[0], value);
    if (update == Update::combine) value = static_cast<T>(value + times(factors[1], load(second)));
    values[i] = update >= Update::add ? static_cast<T>(load(to) + value) : value;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::memcpy(to + i * sizeof(T), &values[i], sizeof(T));
  }
  if (update == Update::add_and_zero) std::memset(first, 0, bytes);
}

/// Takes whole lines, and then each smaller power of two at most once.
template <class T, Update update, int piece = line_bytes>
[[gnu::always_inline]] inline void update_run(std::int64_t bytes, std::array<int, 2> factors,
                                              std::byte* to, std::byte* first,
                                              const std::byte* second) {
  const std::int64_t end = piece == line_bytes ? bytes - bytes % line_bytes : bytes & piece;
  for (std::int64_t at = 0; at < end; at += piece) {
    update_bytes<T, update, piece>(factors, to + at, first + at, second + at);
  }
  if constexpr (piece > sizeof(T)) {
    update_run<T, update, piece / 2>(bytes, factors, to + end, first + end, second + end);
  }
}

/// Runs have `numbers` each, or any number if that is 0.
template <class T, Update update, int numbers>
void sweep_plane(const SumSweep& sweep, const Pointers& corners) {
  // These are copies because a store might alias a reference.
  const std::int64_t bytes = (numbers > 0 ? numbers : sweep.counts[0]) * sizeof(T);
  const std::int64_t rows = sweep.counts[1];
  const std::array factors = sweep.factors;
  const std::array strides{sweep.places[0].strides[1], sweep.places[1].strides[1],
                           sweep.places[2].strides[1]};
  for (std::int64_t j = 0; j < sweep.counts[2]; ++j) {
    Pointers at;
    for (int p = 0; p < 3; ++p) at[p] = corners[p] + j * sweep.places[p].strides[2];
    for (std::int64_t i = 0; i < rows; ++i) {
      if (numbers > 0) prefetch_near(at[0] + i * strides[0], rows_ahead * strides[0]);
      update_run<T, update>(bytes, factors, at[0] + i * strides[0], at[1] + i * strides[1],
                            at[2] + i * strides[2]);
    }
  }
}

/// The faces across the fastest axis have runs of a number or two, which cannot repay a loop.
template <Update update>
auto sweep_kernel(const SumLoops& loops) {
  return with_part_type(part_type_of(loops.sum->element), [&]<class T>(T /*zero*/) {
    if (loops.counts[0] > 2) return &sweep_plane<T, update, 0>;
    return loops.counts[0] == 1 ? &sweep_plane<T, update, 1> : &sweep_plane<T, update, 2>;
  });
}

/// The sweep that takes `count` terms from `first` on.
SumSweep sweep_for(const SumLoops& loops, std::size_t first, std::size_t count) {
  const Sum& sum = *loops.sum;
  SumSweep sweep{.depth = loops.depth, .counts = loops.counts, .field = sum.field};
  sweep.places[0] = loops.places[0];
  for (std::size_t t = 0; t < count; ++t) {
    sweep.places[1 + t] = loops.places[1 + first + t];
    sweep.factors[t] = sum.terms[first + t].factor;
    sweep.reads_workspace = sum.terms[first + t].source == Sum::workspace;
  }
  std::int64_t bytes = sum.element.part_bytes;
  for (const std::int64_t turns : loops.counts) bytes *= turns;
  sweep.most_threads = std::min(loops.counts[loops.depth - 1], bytes / least_bytes_per_thread);

  if (count != 1) {
    sweep.kernel = (count == 0 ? sweep_kernel<Update::zero> : sweep_kernel<Update::combine>)(loops);
  } else if (sum.terms[first].source == Sum::moved) {
    sweep.kernel = sweep_kernel<Update::add_and_zero>(loops);
  } else if (sum.accumulates || first > 0) {
    sweep.kernel = sweep_kernel<Update::add>(loops);
  } else {
    sweep.kernel =
        (sweep.factors[0] == 1 ? sweep_kernel<Update::copy> : sweep_kernel<Update::scale>)(loops);
  }
  return sweep;
}

/// Goes through the loops from `loop` inwards.
void sweep_from(int loop, const SumSweep& sweep, const Pointers& corners) {
  if (loop < 3) return sweep.kernel(sweep, corners);
  for (std::int64_t i = 0; i < sweep.counts[loop]; ++i) {
    Pointers at;
    for (int p = 0; p < 3; ++p) at[p] = corners[p] + i * sweep.places[p].strides[loop];
    sweep_from(loop - 1, sweep, at);
  }
}

void sweep_field(const SumSweep& sweep, const Buffers& field) {
  // Only the field is ever zeroed.
  std::byte* const from = sweep.reads_workspace ? const_cast<std::byte*>(field.from) : field.to;
  const auto& [target, first, second] = sweep.places;
  sweep_from(sweep.depth - 1, sweep,
             {field.to + target.offset, from + first.offset, from + second.offset});
}

}  // namespace

HostSums::HostSums(const std::vector<schedule::SumPass>& passes, ThreadPool& pool) : pool_(pool) {
  for (const schedule::SumPass& pass : passes) {
    for (SumLoops& loops : loops_of(pass)) {
      // The innermost loop around the runs should be long enough to repay its start.
      const auto is_long = [](std::int64_t count) { return count >= 8; };
      const auto rows = std::find_if(loops.counts.begin() + 1, loops.counts.end(), is_long);
      if (rows != loops.counts.end()) loops.move_inwards(rows - loops.counts.begin(), 1);

      const std::size_t terms = loops.sum->terms.size();
      const std::size_t together = std::min<std::size_t>(terms, loops.sum->accumulates ? 1 : 2);
      sweeps_.push_back(sweep_for(loops, 0, together));
      for (std::size_t t = together; t < terms; ++t) sweeps_.push_back(sweep_for(loops, t, 1));
    }
  }
}

void HostSums::run(std::span<const Buffers> fields) const {
  for_each_field(sweeps_, fields,
                 [&](const SumSweep& sweep, const Buffers& field) { run(sweep, field); });
}

void HostSums::run(const SumSweep& sweep, const Buffers& field) const {
  const std::int64_t parts = std::min<std::int64_t>(sweep.most_threads, pool_.size());
  if (parts <= 1) return sweep_field(sweep, field);
  pool_.run([&](int part) {
    if (part >= parts) return;
    const int loop = sweep.depth - 1;
    const std::int64_t begin = sweep.counts[loop] * part / parts;
    SumSweep mine = sweep;
    mine.counts[loop] = sweep.counts[loop] * (part + 1) / parts - begin;
    for (SumLoops::Place& place : mine.places) place.offset += begin * place.strides[loop];
    sweep_field(mine, field);
  });
}

}  // namespace gridloom::kernels
