// Completes a plan's schedules with what only the other ranks know, and sizes its memory.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "schedule/exchange.hpp"
#include "schedule/messages.hpp"

namespace gridloom::schedule {

/// All the communication of planning. By default this rank stands for every other.
struct Collectives {
  /// Sends one info to each rank, and returns theirs.
  std::function<std::vector<PeerInfo>(const std::vector<int>&, std::vector<PeerInfo>)> swap =
      [](const std::vector<int>& /*ranks*/, std::vector<PeerInfo> mine) { return mine; };
  /// The same with one number for each.
  std::function<std::vector<std::int64_t>(const std::vector<int>&, std::vector<std::int64_t>)>
      swap_numbers = [](const std::vector<int>& /*ranks*/, auto mine) { return mine; };
  /// Replaces each value by the largest that any rank has in its place.
  std::function<void(std::span<std::int64_t>)> max = [](std::span<std::int64_t> /*values*/) {};
  /// Does local work, which fails on all ranks or on none.
  std::function<void(const std::function<void()>&)> together =
      [](const std::function<void()>& work) { work(); };
};

/// How many fields may share a round of signals.
struct FieldLimits {
  int least = 1;
  int most = 1;
  /// Beyond `least`, only as many as fit a workspace of this size. -1 if there is no workspace.
  std::int64_t room = -1;
};

/// The workspace that a transpose or a halo exchange may take for several fields: about as much as
/// its output. Ranks may pass different kinds of memory, so it cannot depend on what is buffered.
std::int64_t room_for(const Schedule& schedule);

struct PlanPeer {
  int rank = 0;
  int mine_there = 0;
};

/// Schedules that share one set of signals and one pool of slots.
struct Plan {
  std::deque<Schedule> schedules;
  /// By `PeerIndices::theirs_here`.
  std::vector<PlanPeer> direct{};
  std::vector<PlanPeer> network{};

  int fields_per_round = 0;
  std::int64_t workspace_bytes = 0;  ///< For all those fields.

  bool has_network = false;  ///< On any rank.
  Drive drive = Drive::polled;
  std::int64_t chunk_bytes = 0;
  Rings rings{};      ///< If polled.
  Staging staging{};  ///< Otherwise.

  /// Of slots and slice buffers.
  [[nodiscard]] std::int64_t staging_bytes() const {
    return rings.bytes() + staging.bytes +
           fields_per_round * (bytes_of(slice_0) + bytes_of(slice_1));
  }
  /// What one field needs of a buffer, in any of the schedules.
  [[nodiscard]] std::int64_t bytes_of(Buffer buffer) const;
};

/// An FFT's backward schedule comes after its forward one.
Plan make_plan(std::deque<Schedule> schedules, const Machine& machine, const FieldLimits& fields,
               const Collectives& ranks = {});

}  // namespace gridloom::schedule
