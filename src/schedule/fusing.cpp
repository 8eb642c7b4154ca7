#include "schedule/fusing.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "schedule/fft.hpp"
#include "schedule/slices.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

/// So little memory is not worth a packing copy.
constexpr std::int64_t negligible_bytes = 64 * kib;

/// A rank's network peers in a step. Each counts with its largest block, in any slice and either
/// way, for one field. Then come the bytes of all those blocks, and of the largest.
using Blocks = std::array<std::int64_t, 3>;

Blocks blocks_of(const Step& step) {
  std::map<int, std::int64_t> cells;
  for (const Slice& slice : step.slices) {
    for (const Peer& peer : slice.network) {
      cells[peer.rank] =
          std::max({cells[peer.rank], cells_of(peer.sends), cells_of(peer.receives)});
    }
  }
  std::int64_t all = 0;
  std::int64_t largest = 0;
  for (const auto& [rank, each] : cells) {
    all += each;
    largest = std::max(largest, each);
  }
  return {std::ssize(cells), all * step.element_bytes, largest * step.element_bytes};
}

bool is_wasteful(const Step& step, const Blocks& most, const FftProblem& problem,
                 const Machine& machine, int fields) {
  const auto [peers, bytes, largest] = most;
  const std::int64_t padded = (fields - 1) * peers * largest + bytes;
  if (padded <= negligible_bytes) return false;
  if (padded > 2 * bytes * fields) return true;
  // Slicing aims at one of these two sizes, and whole planes can double that.
  const std::int64_t chunk_bytes = chunk_bytes_for(machine, peers, bytes * std::ssize(step.slices));
  const std::int64_t aim = std::max(slice_bytes(problem, machine), peers * chunk_bytes);
  return stores_in_slots(step, machine.drive()) && bytes > 3 * aim;
}

template <class Visit>
void for_each_fused_step(const std::deque<Schedule>& schedules, const Visit& visit) {
  for (const Schedule& schedule : schedules) {
    for (std::size_t s = 0; s < schedule.steps.size(); ++s) {
      const Step& step = schedule.steps[s];
      if (step.kind == Step::fused) visit(step, StepSet::key_type{schedule.direction, s});
    }
  }
}

}  // namespace

void stage_wasteful_steps(std::deque<Schedule>& schedules, const FftProblem& problem,
                          const Machine& machine, int fields, const Collectives& ranks) {
  std::vector<std::int64_t> most;
  for_each_fused_step(schedules, [&](const Step& step, StepSet::key_type /*key*/) {
    const Blocks blocks = blocks_of(step);
    most.insert(most.end(), blocks.begin(), blocks.end());
  });
  ranks.max(most);

  StepSet staged;
  auto next = most.begin();
  for_each_fused_step(schedules, [&](const Step& step, StepSet::key_type key) {
    Blocks blocks;
    for (std::int64_t& value : blocks) value = *next++;
    if (is_wasteful(step, blocks, problem, machine, fields)) staged.insert(key);
  });
  if (!staged.empty()) ranks.together([&] { schedules = fft_schedules(problem, machine, staged); });
}

}  // namespace gridloom::schedule
