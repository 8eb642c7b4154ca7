#include "tune/timed_work.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <map>
#include <new>
#include <numeric>
#include <utility>

#include <gridloom/array.hpp>

#include "api/access.hpp"

namespace gridloom::tuning {
namespace {

/// Short calls run in batches about this long, which hides the clock and the skew after a barrier.
constexpr double batch_seconds = 2e-3;
constexpr double largest_batch = 256;

std::shared_ptr<std::byte> zeroed_on_host(std::int64_t bytes) {
  constexpr std::align_val_t line{64};
  void* const memory = std::memset(operator new(bytes, line), 0, bytes);
  return {static_cast<std::byte*>(memory), [](std::byte* old) { operator delete(old, line); }};
}

}  // namespace

TimedWork::TimedWork(const Context& context, const Problem& problem, const Candidate& candidate)
    : context_(context),
      resources_(detail::Access::runtime(context)->resources()),
      pencils_(context, problem.extents, problem.pencils_for(candidate)),
      strategy_(candidate.fft_strategy) {
  group::all_or_none(resources_.world, "tune", [&] {
    if (resources_.on_device()) stream_ = device::make_stream();
  });
  for (const Work& work : problem.work) {
    items_.push_back(std::visit([&](const auto& item) { return plan(item); }, work));
  }
  provide_memory();

  // So far the traits are this rank's own, and `uses_sync` means that it has direct peers.
  const transport::Abilities abilities = resources_.backend.abilities();
  traits_.uses_network = !resources_.world.all(!traits_.uses_network);
  traits_.uses_sync = !resources_.world.all(!traits_.uses_sync) ||
                      (traits_.uses_network && abilities.one_sided && !abilities.needs_host);
  traits_.uses_strategy = !resources_.world.all(!traits_.uses_strategy);
  traits_.usual_chunk_bytes = resources_.world.max(abilities.chunk_bytes);
  traits_.most_bytes = resources_.world.max(traits_.most_bytes);
}

Layout TimedWork::layout(int axis, const LayoutOptions& storage) const {
  std::optional<Layout> made;
  group::all_or_none(resources_.world, "tune", [&] { made = pencils_.along(axis, storage); });
  return *made;
}

TimedWork::Item TimedWork::plan(const TransposeWork& work) {
  const Layout from = layout(work.from, work.from_storage);
  const Layout to = layout(work.to, work.to_storage);
  return {adopt({context_, from, to, work.element_bytes, {.fields = work.fields}}, work.fields),
          {{{from.size(), work.element_bytes}, {to.size(), work.element_bytes}}},
          work.fields,
          work.in_place,
          work.own_memory,
          work.weight};
}

TimedWork::Item TimedWork::plan(const HaloWork& work) {
  const Layout field = layout(work.axis, work.storage);
  const Side side{field.size(), work.element_bytes};
  // Walls take as long with integers as with any other numbers of their size.
  const detail::Element element(work.element_bytes, detail::Element::integer,
                                static_cast<int>(std::gcd(work.element_bytes, 8)));
  return {adopt({context_, field, element, work.options}, work.options.fields),
          {side, side},
          work.options.fields,
          true,
          work.own_memory,
          work.weight};
}

TimedWork::Item TimedWork::plan(const FftWork& work) {
  const Layout field = layout(work.axis, work.storage);
  FftOptions options = work.options;
  if (options.strategy == FftStrategy::automatic) options.strategy = strategy_;
  const detail::AnyFft fft = work.planner(
      context_, field, {work.real_bytes, work.is_field_complex, work.is_spectrum_complex}, options);
  const std::int64_t real = work.real_bytes;
  const Side in{field.size(), work.is_field_complex ? 2 * real : real};
  const Side out{fft.spectrum.size(), work.is_spectrum_complex ? 2 * real : real};

  // An FFT does not name its peers, so any rank may be one.
  if (fft.exchanges > 0) {
    traits_.uses_network |= !resources_.maps_all_ranks();
    traits_.uses_sync |= resources_.heap.mapped_ranks().size() > 1;
    traits_.uses_strategy = true;
    traits_.most_bytes =
        std::max(traits_.most_bytes, 2 * real * std::max(in.count, out.count) * options.fields);
  }
  return {fft.there_and_back, {in, out},       options.fields,
          work.in_place,      work.own_memory, work.weight};
}

TimedWork::Call TimedWork::adopt(detail::UntypedPlan made, int fields) {
  const auto plan = std::make_shared<detail::UntypedPlan>(std::move(made));
  const PlanInfo info = plan->info();
  traits_.uses_network |= info.network_peers > 0;
  traits_.uses_sync |= info.direct_peers > 0;
  traits_.most_bytes = std::max(traits_.most_bytes, info.sent_bytes * fields);
  return [plan](auto in, auto out, Stream stream) { plan->run_fields(in, out, stream); };
}

// Items share their memory, so a cycle of transposes takes no more of it than one does.
void TimedWork::provide_memory() {
  // Ranks may differ in whether they use their own memory, but must make the same allocations.
  std::map<std::pair<int, int>, std::array<std::int64_t, 2>> bytes;
  const auto each_span = [&](const auto& visit) {
    for (Item& item : items_) {
      for (int field = 0; field < item.fields; ++field) {
        visit(item, item.sides[0], std::pair(field, 0));
        visit(item, item.sides[1], std::pair(field, item.in_place ? 0 : 1));
      }
    }
  };
  each_span([&](const Item& item, const Side& side, std::pair<int, int> slot) {
    std::int64_t& most = bytes[slot][item.own_memory ? 1 : 0];
    most = std::max(most, side.count * side.element_bytes);
  });
  std::map<std::pair<int, int>, std::array<std::byte*, 2>> starts;
  for (const auto& [slot, sizes] : bytes) starts[slot] = {make_array(sizes[0]), make_own(sizes[1])};
  each_span([&](const Item& item, Side& side, std::pair<int, int> slot) {
    side.spans.emplace_back(starts[slot][item.own_memory ? 1 : 0], side.count);
  });
}

std::byte* TimedWork::make_array(std::int64_t bytes) {
  const auto array = std::make_shared<Array<std::byte>>(context_, bytes);
  memory_.push_back(array);
  return array->data();
}

std::byte* TimedWork::make_own(std::int64_t bytes) {
  std::shared_ptr<std::byte> memory;
  group::all_or_none(resources_.world, "tune", [&] {
    if (bytes == 0) return;
    memory = resources_.on_device() ? device::allocate(bytes) : zeroed_on_host(bytes);
    if (resources_.on_device()) device::fill_zero(memory.get(), bytes, device::stream_of(stream_));
  });
  memory_.push_back(memory);
  return memory.get();
}

double TimedWork::trial() {
  double total = 0;
  for (Item& item : items_) {
    const double seconds = seconds_per_call(item);
    item.batch = static_cast<int>(std::min(std::ceil(batch_seconds / seconds), largest_batch));
    total += item.weight * seconds;
  }
  return total;
}

double TimedWork::seconds_per_call(const Item& item) {
  using Clock = std::chrono::steady_clock;
  const detail::Fields in(item.sides[0].spans.data(), item.fields);
  const detail::Fields out(item.sides[1].spans.data(), item.fields);
  const Stream stream = device::stream_of(stream_);
  std::chrono::nanoseconds taken{};
  resources_.world.barrier();
  group::all_or_none(resources_.world, "tune", [&] {
    const Clock::time_point start = Clock::now();
    for (int call = 0; call < item.batch; ++call) item.call(in, out, stream);
    context_.synchronize(stream);
    taken = Clock::now() - start;
  });
  return 1e-9 * static_cast<double>(resources_.world.max(taken.count() + 1)) / item.batch;
}

}  // namespace gridloom::tuning
