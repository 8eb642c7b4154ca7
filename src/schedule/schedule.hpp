// What one rank does in one call, as plain data. It is made without MPI or a GPU, so it can be
// printed, checked and priced for any rank of any job.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "geometry/overlaps.hpp"
#include "geometry/placement.hpp"
#include "schedule/sum.hpp"

namespace gridloom::schedule {

/// The memory of one field. Peers can write the workspace, and the output if it is symmetric. The
/// slice buffers are private.
enum Buffer {
  input,
  output,
  workspace_0,
  workspace_1,
  workspace_2,
  slice_0,
  slice_1,
  buffer_count
};

constexpr bool is_workspace(Buffer buffer) {
  return buffer >= workspace_0 && buffer <= workspace_2;
}

/// One block. Its sender and its receiver hold equal copies, but for where the other's end starts.
struct Transfer {
  Extents extents;
  geometry::View from;
  geometry::View to;
  /// Where it goes in the receiver's workspace, if that cannot take it in its output just then.
  geometry::View buffered;
  Extents from_corner{};  ///< In the sender's global coordinates.
  Extents to_corner{};    ///< In the receiver's.
  /// Among unlike fields, the one that it is part of. Otherwise -1, and every field has it.
  int field = -1;
  /// How many of the step's elements a cell has. A step of unlike fields counts in bytes.
  std::int64_t cell_size = 1;

  [[nodiscard]] const geometry::View& target(bool is_buffered) const {
    return is_buffered ? buffered : to;
  }
  /// `box` counts from the block's corner.
  [[nodiscard]] Transfer part(const Box& box) const;
  [[nodiscard]] std::int64_t cells() const;
};

/// Two ranks' places among each other's peers on one route, in all the schedules of a plan.
struct PeerIndices {
  int theirs_here = 0;
  int mine_there = 0;
};

struct Peer {
  int rank = 0;
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  /// The cells that come before the peer's blocks, where those are buffered side by side.
  std::int64_t buffer_start = 0;
  PeerIndices indices{};
};

/// Part of what one field has for one network peer: blocks one after another, each in the memory
/// order of its source.
struct Message {
  int peer = 0;
  PeerIndices indices;
  int round = 0;  ///< How many go the same way between the two ranks before it, in its slice.
  int slot = 0;   ///< In stream order, which of the pair's slots it takes, modulo their number.
  std::int64_t bytes = 0;
  std::int64_t field_stride = 0;  ///< Where it holds the next field, if it holds several.
  std::vector<Transfer> parts;

  /// Unlike fields all share one message, whose `bytes` are those of all of them.
  [[nodiscard]] bool is_unlike() const { return parts.front().field >= 0; }
  [[nodiscard]] std::int64_t bytes_for(std::int64_t fields) const {
    return bytes + (fields - 1) * field_stride;
  }
};

/// The part of a step that one round of signals covers. All ranks have the same number.
struct Slice {
  Box cells;  ///< What this rank's transforms yield.
  Buffer buffer = slice_0;
  geometry::View view;  ///< Of `cells` in that buffer, in a staged step.

  std::vector<Transfer> own;
  /// In barrier mode every rank of the node, even one with nothing to exchange.
  std::vector<Peer> direct;
  std::vector<Peer> network;

  /// All ranks order their messages by one key, so the earliest unfinished one is at the front on
  /// both of its ranks. A few slots shared by all peers therefore cannot deadlock.
  std::vector<Message> sends;
  std::vector<Message> receives;
  /// The most messages one way between two ranks: in stream order any two, and else from or to
  /// this one.
  int rounds = 0;
  /// Whether the own blocks are copied by the launch that packs the first message.
  bool packs_own = false;
};

enum Direction { forward, backward };

/// The arithmetic of a step, along axes that are whole.
struct Arithmetic {
  enum Kind {
    transforms,
    /// In the middle of a convolution: along its one axis forward, a product, and back.
    convolves,
    /// The same with no transform, and perhaps a tridiagonal solve. Only that needs a whole axis.
    /// A second axis, if there is one, is then transformed backward.
    multiplies,
  };

  AxisList<int> axes{};  ///< In turn.
  Direction direction = forward;
  double factor = 1;
  bool reads_complex = false;
  Kind kind = transforms;

  [[nodiscard]] bool has_product() const { return kind != transforms; }
};

/// One pass over memory.
struct Step {
  enum Kind {
    handshake,  ///< Signals and one-byte messages, by which neighbours compare their calls.
    copy,       ///< Blocks go from the source to their owners.
    local,      ///< Tiles are transformed, and stay on this rank.
    /// Tiles are transformed, and stored in their owners' memory. Those for network peers are
    /// stored as messages, and are sent while the next slice is transformed.
    fused,
    /// A slice is transformed into a buffer, and copied while the next is transformed.
    staged,
  };

  Kind kind = copy;
  Arithmetic arithmetic{};
  Buffer source = input;
  Buffer target = output;
  geometry::Placement from;
  geometry::Placement to;
  std::int64_t element_bytes = 0;  ///< Of what it stores.
  Sync sync = Sync::signal;
  geometry::Overlaps overlaps{};  ///< Of all slices together.
  std::vector<Slice> slices{};
  /// What a halo exchange works out once its blocks are in, one pass after another.
  std::vector<SumPass> sums{};

  [[nodiscard]] const char* name() const {
    return std::array{"handshake", "copy", "local", "fused", "staged"}[kind];
  }
  [[nodiscard]] bool is_exchange() const { return kind != handshake && kind != local; }
  /// Whether its transforms store straight to the owners that this rank maps.
  [[nodiscard]] bool stores_results() const { return kind == local || kind == fused; }
  /// Whether it sends one slice while it transforms the next.
  [[nodiscard]] bool is_pipelined() const { return kind == fused || kind == staged; }
  /// Whether mapped peers signal each other both ways, whatever their blocks.
  [[nodiscard]] bool signals_all() const { return kind == handshake || sync == Sync::barrier; }
  [[nodiscard]] std::int64_t sent_bytes() const;
};

/// What a call passes.
struct Argument {
  geometry::Placement placement;
  std::int64_t element_bytes = 0;
};

struct Schedule {
  Argument in;
  Argument out;
  Direction direction = forward;
  /// A halo exchange reads and writes different cells of one span.
  bool is_single_span = false;
  bool overwrites_input = false;

  std::vector<Step> steps{};
  /// The steps of a convolution before its product, which only a call's first round goes through.
  std::size_t shared_steps = 0;
  /// What one field needs of the workspace and of the slice buffers.
  std::array<std::int64_t, buffer_count> bytes{};
  /// Where the last step buffers the blocks that cannot go straight to the output.
  Buffer output_buffer = workspace_0;
  /// Whether they lie there side by side. Otherwise they lie as in the output.
  bool packs_output = false;

  /// Whether all blocks are buffered, and reach the output only as terms of sums.
  bool adds = false;
  /// The halo exchanges of the unlike fields that it joins, by field. The plan's next schedule
  /// takes the fields after those.
  std::vector<Schedule> members{};

  /// Where a part of the workspace starts.
  [[nodiscard]] std::int64_t start_of(Buffer part) const;
  [[nodiscard]] std::int64_t workspace_bytes() const;
  /// What all exchanges send of one field, this rank's own blocks included.
  [[nodiscard]] std::int64_t sent_bytes() const;
};

/// In the step's elements.
std::int64_t cells_of(const std::vector<Transfer>& transfers);

/// Calls `visit(step, slice)` for each slice of a schedule.
template <class AnySchedule, class Visit>
void for_each_slice(AnySchedule& schedule, const Visit& visit) {
  for (auto& step : schedule.steps) {
    for (auto& slice : step.slices) visit(step, slice);
  }
}

/// A line for each block of a transpose or a halo exchange, or for each step of an FFT.
std::string describe(const Schedule& schedule);

}  // namespace gridloom::schedule
