#include "executor/prepared_plan.hpp"

#include <algorithm>
#include <utility>

#include "executor/halo_requirements.hpp"
#include "executor/network/network.hpp"
#include "group/agreement.hpp"
#include "kernels/private_memory.hpp"
#include "schedule/fusing.hpp"
#include "schedule/slices.hpp"
#include "schedule/unlike.hpp"

namespace gridloom::executor {
namespace {

using geometry::Placement;
using schedule::Schedule;
using schedule::Slice;
using schedule::Step;

schedule::Plan agree_on_plan(Resources& resources, PlanRequest& request) {
  group::Group& world = resources.world;
  schedule::Machine machine = resources.machine;
  machine.sync = request.sync;
  const auto swap = [&](const std::vector<int>& peers, auto mine) {
    return world.swap(peers, std::move(mine));
  };
  const schedule::Collectives ranks{
      swap, swap,
      [&](std::span<std::int64_t> values) { world.reduce(values, group::Reduction::max); },
      [&](const std::function<void()>& work) { group::all_or_none(world, request.name, work); }};
  if (request.is_unlike) {
    request.schedules = schedule::joined(std::move(request.schedules), request.fields.most, ranks);
  }
  if (request.fft) {
    schedule::stage_wasteful_steps(request.schedules, *request.fft, machine, request.fields.most,
                                   ranks);
  }
  return schedule::make_plan(std::move(request.schedules), machine, request.fields, ranks);
}

auto* network_maker(schedule::Drive drive) {
  if (drive == schedule::Drive::polled) return make_polled_network;
  return drive == schedule::Drive::signalled ? make_signalled_network : make_lockstep_network;
}

Requirements requirements_of(const Schedule& planned, bool has_workspace, int fields_per_round) {
  const Step& last = planned.steps.back();
  Requirements requirements{.in = {planned.in.placement, planned.in.element_bytes},
                            .out = {planned.out.placement, planned.out.element_bytes},
                            .single_span = planned.is_single_span,
                            .overwrites_input = planned.overwrites_input,
                            .reads_while_writing = last.source == schedule::input,
                            .symmetric_only = !has_workspace,
                            .is_written_to = false,
                            .scratch_bytes = planned.bytes[planned.output_buffer],
                            .fields_per_round = fields_per_round};
  if (planned.is_single_span) require_for_halo(planned, requirements);
  for (const Slice& slice : last.slices) {
    for (const auto& peer : slice.direct) requirements.is_written_to |= !peer.receives.empty();
  }
  return requirements;
}

/// By PreparedSchedule::Blocks.
std::vector<kernels::Batch> copies_out(const Schedule& planned) {
  std::vector<kernels::Batch> batches(2);
  if (planned.adds) return batches;
  const Step& last = planned.steps.back();
  const auto add = [&](const std::vector<schedule::Transfer>& blocks, kernels::Batch& batch) {
    for (const schedule::Transfer& block : blocks) {
      batch.push_back(shape_of(block, block.buffered, block.to, last));
    }
  };
  for (const Slice& slice : last.slices) {
    for (const auto& peer : slice.direct) add(peer.receives, batches[0]);
    for (const auto& peer : slice.direct) add(peer.receives, batches[1]);
    add(slice.own, batches[1]);
    for (const auto& peer : slice.network) add(peer.receives, batches[1]);
  }
  return batches;
}

void check_restriding(const char* name, const Placement& planned, const Placement& given,
                      std::int64_t element_bytes, bool fixes_halo) {
  const auto differs = [&](const char* what, const auto& was, const auto& is) {
    if (is == was) return;
    refuse("{} has {} {}, but the plan was made for {}", name, what, to_string(is), to_string(was));
  };
  differs("box", planned.box(), given.box());
  differs("order", planned.options().order, given.options().order);
  if (fixes_halo) differs("halo", planned.options().halo, given.options().halo);
  check_size(name, given, element_bytes);
}

bool have_same_margins(const Placement& a, const Placement& b) {
  return a.options().halo == b.options().halo && a.options().padding == b.options().padding;
}

}  // namespace

PreparedPlan::PreparedPlan(Resources& resources, PlanRequest request)
    : name(request.name),
      state(resources, name),
      sizes(agree_on_plan(resources, request)),
      workspace(std::move(request.workspace)),
      fft(std::move(request.fft)),
      resources_(resources),
      slice_bytes_{sizes.bytes_of(schedule::slice_0), sizes.bytes_of(schedule::slice_1)} {
  if (workspace) workspace->reserve(sizes.workspace_bytes, name);
  MappedPeers peers(resources, sizes, state, name);
  if (sizes.has_network) network = network_maker(sizes.drive)(resources, sizes, state, name);

  group::all_or_none(resources.world, name, [&] {
    const bool on_device = resources.on_device();
    make_direct_routes(std::move(peers));
    for (const Schedule& planned : sizes.schedules) prepare_schedule(planned);

    const std::int64_t all_slices = sizes.fields_per_round * (slice_bytes_[0] + slice_bytes_[1]);
    slice_buffers_ = kernels::allocate_private(on_device, all_slices);
    staging_bytes = sizes.staging_bytes();
    if (fft) staging_bytes += on_device ? gpu_kernels->allocate() : host_kernels->allocate();
    resources.wait_graph.enter(state, network_ranks(sizes));
    if (request.exit_on_failure) exit_guard.emplace(resources, state.status(), name);
    if (on_device) streams = std::make_unique<Streams>(fft.has_value());
  });
}

void PreparedPlan::make_direct_routes(MappedPeers peers) {
  const std::int64_t slice_bytes = fft ? schedule::slice_bytes(*fft, resources_.machine) : 0;
  if (resources_.on_device()) {
    if (fft) {
      gpu_kernels = std::make_unique<kernels::gpu_fft::Transforms>(
          *fft, slice_bytes, sizes.fields_per_round, resources_.gpu_sharing);
      local = make_device_local(state, *gpu_kernels);
    }
    direct = make_device_direct(resources_, state, std::move(peers), gpu_kernels.get());
    return;
  }
  if (fft) {
    host_kernels = kernels::make_host_transforms(*fft, slice_bytes, resources_.pool);
    local = make_host_local(*host_kernels);
  }
  direct = make_host_direct(resources_, state, std::move(peers), host_kernels.get());
}

void PreparedPlan::prepare_schedule(const Schedule& planned) {
  PreparedSchedule prepared{planned,
                            requirements_of(planned, workspace != nullptr, sizes.fields_per_round),
                            {},
                            prepare(resources_, copies_out(planned),
                                    planned.bytes[planned.output_buffer], state.device_state())};
  for (const Step& step : planned.steps) {
    if (step.arithmetic.has_product()) prepared.shared_turns = prepared.turns.size();
    add_turns(step, prepared.turns);
    prepared.uses_workspace |= schedule::is_workspace(step.target);
  }
  schedules.push_back(std::move(prepared));
  if (planned.members.empty()) return;

  // A call is checked against the first schedule, whichever takes each of its fields.
  Requirements& all = schedules.front().requirements;
  all.is_written_to |= schedules.back().requirements.is_written_to;
  for (const Schedule& member : planned.members) {
    all.members.push_back(requirements_of(member, workspace != nullptr, 1));
  }
  if (schedules.size() > 1) schedules[schedules.size() - 2].next = &schedules.back();
}

// A pipelined step sends each slice in the turn after the one that transforms it.
void PreparedPlan::add_turns(const Step& step, std::vector<Turn>& turns) const {
  const std::size_t first = turns.size();
  turns.resize(first + step.slices.size() + (step.is_pipelined() ? 1 : 0), {&step, {}});
  const bool needs_credit = step.kind == Step::fused && sizes.drive == schedule::Drive::signalled;
  const auto add = [&](Route& route, bool is_delayed, const auto& takes_part) {
    for (std::size_t s = 0; s < step.slices.size(); ++s) {
      const Slice& slice = step.slices[s];
      if (!takes_part(slice)) continue;
      const std::size_t number = route.add(step, slice);
      turns[first + s + (is_delayed ? 1 : 0)].work.push_back({&route, &slice, number, is_delayed});
      if (is_delayed && needs_credit) turns[first + s].stored_slice = number;
    }
  };
  const auto always = [](const Slice& /*slice*/) { return true; };
  if (network) add(*network, step.is_pipelined(), [](const Slice& s) { return s.rounds > 0; });
  add(*direct, step.kind == Step::staged, always);
  if (step.kind == Step::staged) add(*local, false, always);
  std::erase_if(turns, [](const Turn& turn) { return turn.work.empty(); });
}

std::optional<std::size_t> PreparedPlan::find_schedule(const Placement& from,
                                                       const Placement& to) const {
  const Schedule& planned = sizes.schedules.front();
  if (planned.adds || !planned.steps.front().sums.empty() || !planned.members.empty()) {
    refuse("a halo exchange that adds, fills walls or has several layouts cannot be restrided");
  }
  const bool is_halo = planned.is_single_span;
  const std::int64_t element_bytes = planned.in.element_bytes;
  check_restriding(is_halo ? "layout" : "from", planned.in.placement, from, element_bytes, is_halo);
  check_restriding("to", planned.out.placement, to, element_bytes, false);
  if (is_halo && !have_same_margins(from, to)) refuse("a halo exchange has only one layout");
  for (std::size_t s = 0; s < schedules.size(); ++s) {
    const Schedule& known = schedules[s].planned;
    if (have_same_margins(known.in.placement, from) && have_same_margins(known.out.placement, to)) {
      return s;
    }
  }
  return std::nullopt;
}

std::size_t PreparedPlan::add_schedule(const Placement& from, const Placement& to) {
  const Schedule& planned = sizes.schedules.front();
  prepare_schedule(sizes.schedules.emplace_back(schedule::restrided(planned, from, to)));
  const geometry::View told = planned.out.placement.view(to.box());
  const geometry::View actual = to.view(to.box());
  schedules.back().requirements.is_restrided =
      to.size() > 0 && (actual.offset != told.offset || actual.strides != told.strides);
  return schedules.size() - 1;
}

void PreparedPlan::use(const kernels::Multiplier& multiplier, Stream stream) const {
  if (gpu_kernels) return gpu_kernels->use(multiplier, stream);
  host_kernels->multiplier = multiplier;
}

std::byte* PreparedPlan::slice_buffer(const Step& step, const Slice& slice, int field) const {
  if (step.kind == Step::fused && !slice.sends.empty()) {
    return network->stored_messages() + field * slice.sends.front().field_stride;
  }
  return slice_buffers_.get() + field * (slice_bytes_[0] + slice_bytes_[1]) +
         (slice.buffer == schedule::slice_1 ? slice_bytes_[0] : 0);
}

}  // namespace gridloom::executor
