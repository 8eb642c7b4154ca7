#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <gridloom/stream.hpp>

#include "kernels/signals.hpp"
#include "schedule/schedule.hpp"

namespace gridloom::executor {

/// One field of a call, or of one step of it.
struct Field {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;
  /// `out` is still being read, or is to be added to, so every block is buffered.
  bool in_place = false;
  /// Peers cannot write `out`, or must not yet, so the blocks of the direct route are buffered.
  bool buffers_direct = false;
  std::byte* buffer = nullptr;
  /// In the heap, of whichever of the two the direct route writes.
  std::int64_t offset = 0;
  std::byte* slice_buffer = nullptr;
  std::size_t index = 0;  ///< In the call's list.

  /// Where the blocks go that this rank writes itself.
  [[nodiscard]] std::byte* local_target() const { return in_place ? buffer : out; }
};

/// The fields that share one round of signals.
struct Round {
  std::array<Field, kernels::max_fields> fields{};
  int count = 0;
  /// The count, and whether another round follows. Ranks that pass different numbers of fields
  /// find out by it, before they write.
  int signature = 0;
  Stream stream{};
  std::size_t slice = 0;  ///< As `Route::add` numbered it.
  /// This turn and the next are the same route's alone, so it may put off the end of this one.
  bool is_followed = false;

  [[nodiscard]] kernels::Word destination(int field) const {
    return kernels::Destination{fields[field].offset, fields[field].buffers_direct, signature}
        .word();
  }
};

/// A copy of `block` between any two places.
inline kernels::Shape shape_of(const schedule::Transfer& block, const geometry::View& from,
                               const geometry::View& to, const schedule::Step& step) {
  return {block.extents, from, to, step.element_bytes * block.cell_size, block.field};
}

inline kernels::Shape shape_of(const schedule::Transfer& block, bool is_buffered,
                               const schedule::Step& step) {
  return shape_of(block, block.from, block.target(is_buffered), step);
}

/// A plan's failure on its way to the executor.
struct Failure {
  kernels::FailureCode code;
};

/// One way for a slice to get from its source to its target. No call waits: on a GPU a route may
/// enqueue everything at once, and be done.
class Route {
 public:
  virtual ~Route() = default;

  /// Prepares its part of a slice, which outlives it, and returns a number for that. Not
  /// collective.
  virtual std::size_t add(const schedule::Step& step, const schedule::Slice& slice) = 0;

  /// Of a network: the memory in which fused steps store their messages.
  [[nodiscard]] virtual std::byte* stored_messages() const { return nullptr; }
  /// Holds `stream` until the messages of a fused slice may be stored. Most networks need nothing
  /// for that, because they have let go of a slice when its turn ends.
  virtual void await_slots(std::size_t /*slice*/, Stream /*stream*/) {}

  /// `round` stays as it is until the route is done.
  virtual void begin(const Round& round) = 0;
  /// Does what can be done now, and says whether that was anything. May throw a Failure.
  virtual bool advance() { return false; }
  /// Whether all arrivals are in and nothing still reads the input; on a GPU, in stream order.
  [[nodiscard]] virtual bool is_done() const { return true; }
  /// All routes of the turn are done, and what they have buffered is copied out.
  virtual void end(const Round& /*round*/) {}
  /// A peer that holds it up, if it is not waiting just for this rank's GPU.
  [[nodiscard]] virtual std::optional<int> awaited() const { return std::nullopt; }

  /// The plan has failed. Stops, and sees to it that this route's peers learn `code`.
  virtual void abandon(kernels::FailureCode /*code*/) noexcept {}
  /// On a GPU, the part of that which must follow the calls already enqueued, as `stream` does.
  virtual void notify_peers(kernels::FailureCode /*code*/, Stream /*stream*/) {}
  /// A failed plan was called. Peers whose waits cannot be released get a round of nothing.
  virtual void run_empty(const Round& /*round*/) {}
  /// All ranks have retired the plan.
  virtual void release() {}
};

}  // namespace gridloom::executor
