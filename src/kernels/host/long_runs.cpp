#include <cstring>

#include "kernels/host/kernels.hpp"
#include "kernels/host/odometer.hpp"

namespace gridloom::kernels {
namespace {

/// How far prefetching leads the copy. The hardware's own stops at each gap.
constexpr std::int64_t prefetch_bytes = 1024;

/// In a run of this size the gaps no longer matter.
constexpr std::int64_t page_bytes = 4096;

/// Calls `copy(from, to, from_lead, to_lead)` for each run. The leads are the distances to the run
/// that is copied about `prefetch_bytes` later.
template <class Copy>
void for_each_run(const Loops& loops, const std::byte* from, std::byte* to, const Copy& copy) {
  Odometer run(loops, 0);
  Odometer later = run;
  for (std::int64_t bytes = 0; bytes < prefetch_bytes; bytes += loops.run_bytes) later.advance();
  do {
    copy(from + run.from(), to + run.to(), later.from() - run.from(), later.to() - run.to());
    later.advance();
  } while (run.advance());
}

}  // namespace

void copy_long_runs(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to) {
  const std::int64_t bytes = loops.run_bytes;
  for_each_run(loops, from, to, [&](auto* in, auto* out, auto from_lead, auto to_lead) {
    if (bytes >= page_bytes) {
      std::memcpy(out, in, bytes);  // String instructions overwrite lines without reading them.
    } else {
      simd.copy(in, out, bytes, from_lead, to_lead);
    }
  });
}

void stream_long_runs(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to) {
  const std::int64_t bytes = loops.run_bytes;
  for_each_run(loops, from, to, [&](auto* in, auto* out, auto from_lead, auto to_lead) {
    const std::int64_t lead = bytes >= page_bytes ? prefetch_bytes : from_lead;
    const std::int64_t head = (line_bytes - line_offset(out)) % line_bytes;
    const std::int64_t tail = line_offset(out + bytes);
    prefetch_if_partial(out + to_lead);
    prefetch_if_partial(out + to_lead + bytes);
    prefetch(in, from_lead);
    if (head != 0) std::memcpy(out, in, head);
    simd.stream(in + head, out + head, (bytes - head) / line_bytes, lead);
    prefetch(in + bytes - 1, lead);
    if (tail != 0) std::memcpy(out + bytes - tail, in + bytes - tail, tail);
  });
  simd.fence();
}

}  // namespace gridloom::kernels
