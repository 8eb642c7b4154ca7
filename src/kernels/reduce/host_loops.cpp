// Highway compiles this file once per instruction set, and the compiler vectorises its loops.

#include "kernels/reduce/host_loops.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "kernels/host/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/host_loops.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gridloom::kernels::reduction::HWY_NAMESPACE {
namespace {

/// The shares of some terms, which mean nothing unless all of those fit their bins.
struct Tally {
  HWY_INLINE void add(double scaled) {
    const std::uint64_t size = std::bit_cast<std::uint64_t>(scaled) & (~std::uint64_t{0} >> 1U);
    misfits |= std::bit_cast<std::uint64_t>(0x1p49) - 1 - size;
    const Shares added = shares_of(scaled);
    for (int b = 0; b < BinnedSum::bins; ++b) shares[b] += added.of[b];
  }

  /// Its highest bit is set if any does not. Integers vectorise where `fits_bins` would not.
  std::uint64_t misfits = 0;
  std::uint64_t shares[BinnedSum::bins] = {};
};

/// Calls `body(t)` for each term of a read, and prefetches for `Reads` of them, `stride` apart.
/// Arithmetic this long would otherwise leave the memory idle.
template <int Reads = 1, class T, class Body>
HWY_INLINE void each_prefetched(const T* terms, std::int64_t stride, std::int64_t count,
                                const Body& body) {
  constexpr std::int64_t block = 64 / Reads;
  const std::int64_t lead = Reads == 1 ? 2048 / sizeof(T) : Reads * stride;
  std::int64_t first = 0;
  for (; first + block <= count; first += block) {
    for (int r = 0; r < Reads; ++r) {
      const std::uintptr_t ahead =
          reinterpret_cast<std::uintptr_t>(terms) + (first + r * stride + lead) * sizeof(T);
      for (std::size_t byte = 0; byte < block * sizeof(T); byte += 64) {
        __builtin_prefetch(reinterpret_cast<const void*>(ahead + byte));
      }
    }
    for (std::int64_t t = 0; t < block; ++t) body(first + t);
  }
  for (; first < count; ++first) body(first);
}

/// Adds all the terms if they fit the bins, and otherwise none.
template <class T>
bool add_if_all_fit(const T* terms, std::int64_t count, BinnedSum& sum) {
  const double scale = sum.scale();
  Tally tally;
  each_prefetched(terms, 0, count, [&](std::int64_t t) { tally.add(terms[t] * scale); });
  if (tally.misfits >> 63U != 0) return false;
  sum.add(std::bit_cast<Shares>(tally.shares));
  return true;
}

template <class Accumulator>
void add_to_one(const void* untyped, std::int64_t count, void* accumulator) {
  const auto* terms = static_cast<const typename Accumulator::Value*>(untyped);
  auto& total = *static_cast<Accumulator*>(accumulator);
  if constexpr (std::is_base_of_v<BinnedSum, Accumulator>) {
    total.admit(terms[count / 2]);  // Bins are so wide that the others mostly fit too.
    if (add_if_all_fit(terms, count, total)) return total.carry();
  }
  Accumulator in_registers = total;
  each_prefetched(terms, 0, count, [&](std::int64_t t) { in_registers.add(terms[t]); });
  in_registers.carry();
  total = in_registers;
}

template <class Accumulator, int Reads>
bool add_to_lanes(const void* HWY_RESTRICT untyped, std::int64_t stride, std::int64_t count,
                  Lanes& HWY_RESTRICT lanes) {
  const auto* terms = static_cast<const typename Accumulator::Value*>(untyped);
  std::uint64_t any_misfits = 0;
  each_prefetched<Reads>(
      terms, stride, count, [&](std::int64_t l) __attribute__((always_inline)) {
        if constexpr (std::is_base_of_v<BinnedSum, Accumulator>) {
          Tally tally;
          for (int r = 0; r < Reads; ++r) tally.add(terms[l + r * stride] * lanes.scale[l]);
          any_misfits |= tally.misfits;
          const std::uint64_t mask = (tally.misfits >> 63U) - 1;
          for (int b = 0; b < BinnedSum::bins; ++b) lanes.words[b][l] += tally.shares[b] & mask;
        } else {
          Accumulator lane{lanes.words[0][l]};
          for (int r = 0; r < Reads; ++r) lane.add(terms[l + r * stride]);
          lanes.words[0][l] = lane.word;
        }
      });
  return any_misfits >> 63U == 0;
}

HostLoops loops_for(Method method) {
  return with_accumulator(method, []<class Accumulator>(Accumulator) {
    return HostLoops{add_to_one<Accumulator>, add_to_lanes<Accumulator, 1>,
                     add_to_lanes<Accumulator, reads_per_batch>};
  });
}

}  // namespace
}  // namespace gridloom::kernels::reduction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridloom::kernels::reduction {

HWY_EXPORT(loops_for);

HostLoops host_loops(Method method) { return HWY_DYNAMIC_DISPATCH(loops_for)(method); }

}  // namespace gridloom::kernels::reduction
#endif
