// What the two stream-ordered routes share: packing into slots, and unpacking from them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "executor/failure/state.hpp"
#include "kernels/gpu/gates.hpp"
#include "kernels/gpu/tasks.hpp"
#include "schedule/messages.hpp"

namespace gridloom::executor {

/// A plan's slots and words, allocated.
struct StagingBuffer {
  const schedule::Staging& layout;
  std::shared_ptr<symmetric::HeapBlock> block;
};

/// The fields of a round that share their messages.
struct FieldGroup {
  std::span<const Field> fields;
  int signature = 0;

  [[nodiscard]] std::int64_t bytes_of(const schedule::Message& message) const {
    return schedule::Staging::header_bytes + message.bytes_for(std::ssize(fields));
  }
};

/// The messages of one slice for some of its peers. One launch serves all of them in one round, and
/// the launches of one way must all go into one stream.
class Packer {
 public:
  enum Way { out, in };

  Packer(const Resources& resources, const FailureState& state, const StagingBuffer& staging,
         const schedule::Step& step, const schedule::Slice& slice,
         const std::function<bool(int rank)>& serves);

  [[nodiscard]] const std::vector<const schedule::Message*>& messages(Way way, int round) const {
    return messages_[2 * round + way];
  }

  /// Takes `phases` of gpu::Gates for each of those messages.
  void pass_gates(Way way, int round, std::uint32_t phases, const FieldGroup& group,
                  Stream stream) const;

  /// Takes those phases, and unless they find that the plan has failed, packs or unpacks. A fused
  /// step has nothing to pack.
  void copy(Way way, int round, std::uint32_t phases, const FieldGroup& group, Stream stream) const;

 private:
  [[nodiscard]] kernels::gpu::Gates gates_for(Way way, int round, std::uint32_t phases,
                                              const FieldGroup& group) const;

  // By round, and then by way.
  std::vector<std::vector<const schedule::Message*>> messages_;
  std::unique_ptr<kernels::gpu::TaskTable> copies_;
  std::vector<std::size_t> first_gate_;

  device::Buffer gates_;
  std::vector<kernels::gpu::Gate> host_gates_;
  device::Buffer guards_;  ///< A device state for each way.
  kernels::gpu::Gates launch_;
};

}  // namespace gridloom::executor
