#include "executor/network/packer.hpp"

#include <array>

namespace gridloom::executor {
namespace {

namespace gpu = kernels::gpu;
using schedule::Message;

/// The copies between a message's parts and the slot at `slot`, where fields follow one another.
void add_requests(std::vector<gpu::CopyRequest>& requests, const schedule::Step& step,
                  const Message& message, Packer::Way way, std::byte* slot) {
  const gpu::FieldPlace in_slot{slot + schedule::Staging::header_bytes, message.field_stride};
  const std::vector<geometry::View> packed = schedule::packed_views(message.parts);
  for (std::size_t p = 0; p < packed.size(); ++p) {
    const schedule::Transfer& part = message.parts[p];
    if (way == Packer::out) {
      requests.push_back({.shape = shape_of(part, part.from, packed[p], step), .to = in_slot});
    } else {
      requests.push_back({.shape = shape_of(part, packed[p], part.to, step),
                          .buffered = part.buffered,
                          .from = in_slot});
    }
  }
}

}  // namespace

Packer::Packer(const Resources& resources, const FailureState& state, const StagingBuffer& staging,
               const schedule::Step& step, const schedule::Slice& slice,
               const std::function<bool(int rank)>& serves)
    : messages_(std::size_t{2} * slice.rounds),
      launch_{.device_state = state.device_state(),
              .status = device::for_kernels(&state.status()),
              .timeout_ns = resources.timeout_ns()} {
  for (const Way way : {out, in}) {
    for (const Message& message : way == out ? slice.sends : slice.receives) {
      if (serves(message.peer)) messages_[2 * message.round + way].push_back(&message);
    }
  }

  const schedule::Staging& layout = staging.layout;
  std::byte* const start = staging.block->data();
  const auto word = [&](std::int64_t at) { return reinterpret_cast<kernels::Word*>(start + at); };
  std::vector<std::vector<gpu::CopyRequest>> requests(messages_.size());
  for (std::size_t group = 0; group < messages_.size(); ++group) {
    const Way way = group % 2 == 0 ? out : in;
    first_gate_.push_back(host_gates_.size());
    for (const Message* message : messages_[group]) {
      const int index = message->indices.theirs_here;
      const int slot = message->slot;
      const auto at = way == out ? layout.send_slot(index, slot) : layout.receive_slot(index, slot);
      const auto flag = way == out ? layout.busy(index, slot) : layout.arrived(index, slot);
      host_gates_.push_back({word(flag), word(layout.notice(index)), word(at), message->peer});
      if (way == out && step.kind == schedule::Step::fused) continue;
      add_requests(requests[group], step, *message, way, start + at);
    }
  }
  if (slice.packs_own && serves(slice.sends.front().peer)) {
    for (const schedule::Transfer& block : slice.own) {
      requests[out].push_back({shape_of(block, false, step), block.buffered});
    }
  }

  const std::array<gpu::DeviceState, 2> blank{};
  copies_ = std::make_unique<gpu::TaskTable>(requests);
  gates_ = gpu::upload(host_gates_.data(), host_gates_.size() * sizeof(gpu::Gate));
  guards_ = gpu::upload(blank.data(), sizeof blank);
}

gpu::Gates Packer::gates_for(Way way, int round, std::uint32_t phases,
                             const FieldGroup& group) const {
  const std::size_t first = first_gate_[2 * round + way];
  gpu::Gates gates = launch_;
  gates.phases = phases;
  gates.count = static_cast<int>(messages(way, round).size());
  if (gates.count == 1) {
    gates.only = host_gates_[first];
  } else {
    gates.gates = reinterpret_cast<const gpu::Gate*>(gates_.get()) + first;
  }
  gates.signature = group.signature;
  gates.guard = reinterpret_cast<gpu::DeviceState*>(guards_.get()) + way;
  return gates;
}

void Packer::pass_gates(Way way, int round, std::uint32_t phases, const FieldGroup& group,
                        Stream stream) const {
  gpu::launch(gates_for(way, round, phases, group), stream);
}

void Packer::copy(Way way, int round, std::uint32_t phases, const FieldGroup& group,
                  Stream stream) const {
  const gpu::Gates gates = gates_for(way, round, phases, group);
  gpu::Launch work = copies_->launch_for(2 * round + way);
  if (work.tiles == 0) return gpu::launch(gates, stream);
  work.device_state = gates.guard;
  for (const Field& field : group.fields) {
    work.buffered_fields |= field.in_place ? 1U << work.fields : 0;
    work.buffers[work.fields++] = {field.in, field.local_target()};
  }
  // A small message is bound by the number of launches, so its copy passes the gates itself.
  const int blocks = copies_->blocks_for(work);
  if (blocks <= gpu::max_waiting_blocks) {
    work.gates = gates;
  } else {
    gpu::launch(gates, stream);
  }
  gpu::launch(work, blocks, stream);
}

}  // namespace gridloom::executor
