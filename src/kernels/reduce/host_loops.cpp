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

/// Its highest bit is set unless `fits_bins(scaled)`. Integers vectorise where comparisons do not.
HWY_INLINE std::uint64_t misfit(double scaled) {
  const std::uint64_t size = std::bit_cast<std::uint64_t>(scaled) & (~std::uint64_t{0} >> 1U);
  return std::bit_cast<std::uint64_t>(0x1p49) - 1 - size;
}

/// Calls `body(t)` for each term. Arithmetic this long would otherwise leave the memory idle.
template <class T, class Body>
HWY_INLINE void each_prefetched(const T* terms, std::int64_t count, const Body& body) {
  constexpr std::int64_t block = 64;
  constexpr std::uintptr_t lead_bytes = 2048;
  std::int64_t first = 0;
  for (; first + block <= count; first += block) {
    const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(terms + first) + lead_bytes;
    for (std::size_t byte = 0; byte < block * sizeof(T); byte += 64) {
      __builtin_prefetch(reinterpret_cast<const void*>(ahead + byte));
    }
    for (std::int64_t t = 0; t < block; ++t) body(first + t);
  }
  for (; first < count; ++first) body(first);
}

/// Adds all the terms if they fit the bins, and otherwise none.
template <class T>
bool add_if_all_fit(const T* terms, std::int64_t count, BinnedSum& sum) {
  const double scale = sum.scale();
  std::uint64_t misfits = 0;
  std::uint64_t totals[BinnedSum::bins] = {};
  each_prefetched(terms, count, [&](std::int64_t t) {
    const double scaled = terms[t] * scale;
    misfits |= misfit(scaled);
    const Shares shares = shares_of(scaled);
    for (int b = 0; b < BinnedSum::bins; ++b) totals[b] += shares.of[b];
  });
  if (misfits >> 63U != 0) return false;
  sum.add(std::bit_cast<Shares>(totals));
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
  each_prefetched(terms, count, [&](std::int64_t t) { in_registers.add(terms[t]); });
  in_registers.carry();
  total = in_registers;
}

template <class Accumulator>
bool add_to_lanes(const void* HWY_RESTRICT untyped, std::int64_t count, Lanes& HWY_RESTRICT lanes) {
  const auto* terms = static_cast<const typename Accumulator::Value*>(untyped);
  std::uint64_t misfits = 0;
  each_prefetched(terms, count, [&](std::int64_t l) {
    if constexpr (std::is_base_of_v<BinnedSum, Accumulator>) {
      const double scaled = terms[l] * lanes.scale[l];
      misfits |= misfit(scaled);
      const std::uint64_t mask = (misfit(scaled) >> 63U) - 1;
      const Shares shares =
          shares_of(std::bit_cast<double>(std::bit_cast<std::uint64_t>(scaled) & mask));
      for (int b = 0; b < BinnedSum::bins; ++b) lanes.words[b][l] += shares.of[b];
    } else {
      Accumulator lane{lanes.words[0][l]};
      lane.add(terms[l]);
      lanes.words[0][l] = lane.word;
    }
  });
  return misfits >> 63U == 0;
}

HostLoops loops_for(Method method) {
  return with_accumulator(method, [](auto accumulator) {
    return HostLoops{add_to_one<decltype(accumulator)>, add_to_lanes<decltype(accumulator)>};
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
