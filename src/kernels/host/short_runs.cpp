#include <cstring>

#include "kernels/host/kernels.hpp"
#include "kernels/host/odometer.hpp"

namespace gridloom::kernels {
namespace {

/// Moves each run as one word, or as two that overlap, so that no size needs a call or a loop.
/// The loops come by value because a store through `to` might alias a reference.
template <int word, bool twice>
void copy_words(std::int64_t run_bytes, Loops::Loop inner, Loops::Loop outer, const std::byte* from,
                std::byte* to) {
  const std::int64_t second = run_bytes - word;
  for (std::int64_t j = 0; j < outer.count; ++j) {
    const std::byte* in = from + j * outer.from_stride;
    std::byte* out = to + j * outer.to_stride;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < inner.count; ++i) {
      std::memcpy(out + i * inner.to_stride, in + i * inner.from_stride, word);
      if constexpr (twice) {
        std::memcpy(out + i * inner.to_stride + second, in + i * inner.from_stride + second, word);
      }
    }
  }
}

template <int word = 1>
auto choose_words(std::int64_t run_bytes) -> decltype(&copy_words<1, false>) {
  if (run_bytes == word) return &copy_words<word, false>;
  if constexpr (2 * word < line_bytes) {
    if (run_bytes >= 2 * word) return choose_words<2 * word>(run_bytes);
  }
  return &copy_words<word, true>;
}

}  // namespace

void copy_plane(std::int64_t run_bytes, const Loops::Loop& inner, const Loops::Loop& outer,
                const std::byte* from, std::byte* to) {
  choose_words(run_bytes)(run_bytes, inner, outer, from, to);
}

void copy_short_runs(const Simd& /*simd*/, const Loops& loops, const std::byte* from,
                     std::byte* to) {
  const auto copy = choose_words(loops.run_bytes);
  Odometer plane(loops, 2);
  do {
    copy(loops.run_bytes, loops.loops[0], loops.loops[1], from + plane.from(), to + plane.to());
  } while (plane.advance());
}

}  // namespace gridloom::kernels
