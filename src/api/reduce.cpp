// A reduction accumulates this rank's cells, swaps accumulators in a plan of the one executor, and
// merges those that it gets.
#include <gridloom/reduce.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "api/plan_state.hpp"
#include "device/stream_order.hpp"
#include "geometry/boxes.hpp"
#include "geometry/reduction.hpp"
#include "group/caller.hpp"
#include "kernels/reduce/launch.hpp"
#include "schedule/exchange.hpp"
#include "support/integer.hpp"

namespace gridloom::detail {

namespace reduction = kernels::reduction;

/// What a reduction makes of an element type.
struct ReduceTypes {
  reduction::Method method;
  int numbers_per_cell = 1;

  [[nodiscard]] std::int64_t cell_bytes() const {
    return numbers_per_cell *
           with_accumulator(method, [](auto one) { return sizeof one.result(); });
  }
  /// Of those for one cell of the result.
  [[nodiscard]] std::int64_t accumulator_bytes() const {
    return numbers_per_cell * with_accumulator(method, [](auto one) { return sizeof one; });
  }
};

namespace {

ReduceTypes types_of(ElementType type, ReduceOp op, group::Shared& shared) {
  if (op < ReduceOp::sum || op > ReduceOp::max) {
    refuse("op = {} must be sum, min or max", static_cast<int>(op));
  }
  shared.add("op", std::array{"sum", "min", "max"}[static_cast<int>(op)]);
  const auto use = [&](const char* name, reduction::Method::Number number, int count) {
    if (count > 1 && op != ReduceOp::sum) refuse("{} has no order, so it can only be summed", name);
    shared.add("element type", name);
    return ReduceTypes{{op, number}, count};
  };
  switch (type) {
    case ElementType::int32:
      return use("int32", reduction::Method::int32, 1);
    case ElementType::int64:
      return use("int64", reduction::Method::int64, 1);
    case ElementType::float32:
      return use("float32", reduction::Method::float32, 1);
    case ElementType::float64:
      return use("float64", reduction::Method::float64, 1);
    case ElementType::complex64:
      return use("complex64", reduction::Method::float32, 2);
    case ElementType::complex128:
      return use("complex128", reduction::Method::float64, 2);
    default:
      refuse("the element type must be int32, int64, float32, float64, complex64 or complex128");
  }
}

AxisList<bool> reduced_axes(const AxisList<int>& axes, int count, group::Shared& shared) {
  geometry::check_distinct_axes("axes", axes, count);
  auto is_reduced = AxisList<bool>::filled(count, axes.empty());
  for (const int axis : axes) is_reduced[axis] = true;
  shared.add("axes", to_string(is_reduced));
  return is_reduced;
}

/// Also loads the kernels. A rank with no cells needs them for merging, but has no walk.
std::optional<reduction::Walk> prepare_walk(const executor::Resources& resources,
                                            const Layout& layout, const AxisList<bool>& is_reduced,
                                            const ReduceTypes& types) {
  if (resources.on_device()) reduction::load_gpu_kernels(types.method);
  if (layout.box().empty()) return std::nullopt;
  const reduction::Terms terms{layout.box().extents(), layout.strides(), layout.order(), is_reduced,
                               types.numbers_per_cell};
  if (!resources.on_device()) return reduction::host_walk(terms, resources.pool.size());
  return reduction::gpu_walk(terms,
                             std::int64_t{device::properties(resources.gpu).multiprocessors} *
                                 reduction::gpu_resident_blocks * reduction::gpu_block_threads);
}

}  // namespace

struct ReduceState {
  void run(Field in, Field out, Stream stream);
  void check(Field in, Field out, Stream stream);
  [[nodiscard]] std::byte* part(std::int64_t offset) const {
    return static_cast<std::byte*>(memory.data()) + offset;
  }

  template <class Work>
  void enqueue(const Work& work, Stream stream) {
    if (order) return reduction::launch(types.method, work, stream);
    reduction::run_on_host(types.method, work, exchange.runtime->resources().pool);
  }
  /// Into the first set or, if there are `values`, into those.
  void merge(std::byte* accumulators, std::int64_t sets, std::byte* values, Stream stream);

  Layout field;
  Layout result;
  ReduceTypes types;
  std::optional<reduction::Walk> walk;
  std::int64_t received_sets;
  /// One cell for `fetch`, and at these offsets the accumulators that are received and its own.
  Allocation memory;
  std::int64_t received_offset;
  std::int64_t own_offset;
  /// On a GPU, keeps calls in different streams off each other's accumulators.
  std::optional<device::StreamOrder> order;
  PlanState exchange;
  FieldCheck input_check{Access::placement(field), types.cell_bytes()};
  FieldCheck output_check{Access::placement(result), types.cell_bytes()};
};

void ReduceState::check(Field in, Field out, Stream stream) {
  const auto check_side = [&](const char* side, FieldCheck& wanted, Field span, bool is_written) {
    try {
      wanted.admit(*exchange.runtime, span, is_written, stream);
    } catch (const Error& error) {
      exchange.refuse(0, 1, {error.kind(), fmt::format("as {}, {}", side, error.what())}, stream);
    }
  };
  check_side("the input", input_check, in, false);
  check_side("the output", output_check, out, true);
}

void ReduceState::merge(std::byte* accumulators, std::int64_t sets, std::byte* values,
                        Stream stream) {
  const std::int64_t results = result.size() * types.numbers_per_cell;
  // What was received has places that no rank fills, which must keep their zeros.
  const std::int64_t most_per_thread = order && values == nullptr ? 16 : sets;
  while (results > 0 && (sets > 1 || values != nullptr)) {
    const std::int64_t remaining = divide_up(sets, most_per_thread);
    enqueue(reduction::Merge{accumulators, results, sets, remaining,
                             remaining == 1 ? std::exchange(values, nullptr) : nullptr},
            stream);
    sets = remaining;
  }
}

void ReduceState::run(Field in, Field out, Stream stream) {
  group::refuse_forked_child();
  exchange.runtime->require_open();
  const auto selected = exchange.runtime->select();
  check(in, out, stream);
  const std::uint64_t capture = order ? device::capture_id(stream) : 0;
  if (order) order->enter(stream, capture);

  const auto results = static_cast<std::size_t>(result.size());
  if (walk) {
    const auto* cells = static_cast<const std::byte*>(in.data);
    enqueue(reduction::Accumulation{*walk, cells + field.origin() * types.cell_bytes(),
                                    part(own_offset)},
            stream);
    merge(part(own_offset), walk->sets, nullptr, stream);
  }
  const Field sent{walk ? part(own_offset) : nullptr, walk ? results : 0};
  const Field received{part(received_offset), results * received_sets};
  exchange.run(0, {&sent, 1}, {&received, 1}, stream);
  merge(part(received_offset), received_sets, static_cast<std::byte*>(const_cast<void*>(out.data)),
        stream);
  if (order) order->leave(stream, capture);
}

UntypedReduce::UntypedReduce(const Context& context, const Layout& layout, ElementType type,
                             ReduceOp op, const ReduceOptions& options) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const executor::Resources& resources = runtime->resources();
  const geometry::Placement& placement = Access::placement(layout);
  ReduceTypes types;
  std::optional<geometry::Reduction> parts;
  std::optional<reduction::Walk> walk;
  std::optional<device::StreamOrder> order;
  executor::PlanRequest request{.fields = {1, 1, -1}, .sync = resources.machine.sync};
  runtime->construct("Reduce", [&](group::Shared& shared) {
    types = types_of(type, op, shared);
    check_layout(*runtime, "layout", placement, types.cell_bytes(), shared);
    const AxisList<bool> is_reduced = reduced_axes(options.axes, layout.axes(), shared);
    parts = geometry::reduction_of(placement, is_reduced);
    check_fits(*runtime, "the result", parts->received, types.accumulator_bytes());
    walk = prepare_walk(resources, layout, is_reduced, types);
    if (resources.on_device()) order.emplace();
    request.schedules.push_back(schedule::transpose_schedule(
        parts->sent, parts->received, types.accumulator_bytes(), resources.machine));
  });
  request.name = numbered(*runtime, "Reduce");

  const std::int64_t set_bytes = parts->result.size() * types.accumulator_bytes();
  const std::int64_t received_offset = 256;
  const std::int64_t own_offset = received_offset + round_up(parts->sets * set_bytes, 256);
  // NOLINTNEXTLINE(modernize-make-unique): it would have to move the PlanState.
  state_.reset(new ReduceState{
      layout, Access::layout(parts->result), types, walk, parts->sets,
      Allocation(context, own_offset + (walk ? walk->sets * set_bytes : 0), 1), received_offset,
      own_offset, std::move(order), PlanState(runtime, std::move(request))});
}

UntypedReduce::UntypedReduce(UntypedReduce&& other) noexcept = default;
UntypedReduce& UntypedReduce::operator=(UntypedReduce&& other) noexcept {
  if (this != &other) group::dispose(std::exchange(state_, std::move(other.state_)));
  return *this;
}
UntypedReduce::~UntypedReduce() { group::dispose(std::move(state_)); }

ReduceState& UntypedReduce::state() const {
  if (!state_) fail(ErrorKind::invalid_state, "the plan has been moved from");
  return *state_;
}

const Layout& UntypedReduce::result() const { return state().result; }
PlanInfo UntypedReduce::info() const { return state().exchange.info(); }

void UntypedReduce::run_field(Field in, Field out, Stream stream) { state().run(in, out, stream); }

void UntypedReduce::fetch(Field in, void* value, Stream stream) {
  ReduceState& plan = state();
  if (plan.result.size() != 1 || geometry::whole(plan.result.extents()).volume() != 1) {
    refuse_call({ErrorKind::invalid_argument, "only a plan over all axes has a single value"},
                stream);
  }
  plan.run(in, {plan.part(0), 1}, stream);
  const std::int64_t bytes = plan.types.cell_bytes();
  if (!plan.order) return static_cast<void>(std::memcpy(value, plan.part(0), bytes));
  const auto selected = plan.exchange.runtime->select();
  plan.exchange.runtime->synchronize(stream);
  device::copy(value, plan.part(0), bytes, stream);
  device::synchronize(stream);
}

void UntypedReduce::refuse_call(const Error& error, Stream stream) {
  state().exchange.refuse(0, 1, error, stream);
}

}  // namespace gridloom::detail
