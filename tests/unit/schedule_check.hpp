// Proves, with every rank's schedule in one process, that sends match receives and that each cell
// is stored once.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"
#include "schedule/messages.hpp"

namespace gridloom::testing {

/// A sum of boxes, each counted some number of times. Summing up the signed corners along every
/// axis gives back each cell's count, so all counts are zero exactly if the corners cancel.
class CellCounts {
 public:
  void add(const Box& box, int times) {
    if (box.empty()) return;
    for (unsigned highs = 0; highs < 1U << box.axes(); ++highs) {
      auto& [corner, sign] = corners_.emplace_back(Corner{}, times);
      for (int a = 0; a < box.axes(); ++a) {
        const bool is_high = (highs >> a & 1U) != 0;
        corner[a] = is_high ? box.hi[a] : box.lo[a];
        sign *= is_high ? -1 : 1;
      }
    }
  }

  bool are_all_zero() {
    std::ranges::sort(corners_);
    int sum = 0;
    for (std::size_t c = 0; c < corners_.size(); ++c) {
      sum += corners_[c].second;
      const bool is_last = c + 1 == corners_.size() || corners_[c + 1].first != corners_[c].first;
      if (is_last && sum != 0) return false;
    }
    return true;
  }

 private:
  using Corner = std::array<std::int64_t, max_axes>;
  std::vector<std::pair<Corner, int>> corners_;
};

/// Takes the schedules of all ranks, one after another.
class ScheduleCheck {
 public:
  /// A halo exchange fills `filled` but for the rank's own box. All other steps fill that box.
  void add(const schedule::Schedule& planned, const Box* filled = nullptr) {
    int turn = 0;
    for (const schedule::Step& step : planned.steps) {
      CellCounts stored;
      for (const schedule::Slice& slice : step.slices) {
        count(stored, slice.own);
        for (const schedule::Peer& peer : slice.direct) count(stored, peer.receives);
        for (const schedule::Message& message : slice.receives) count(stored, message.parts);
        match(turn++, step, slice);
        if (step.kind == schedule::Step::fused) check_stored(slice);
      }
      if (step.kind == schedule::Step::handshake) continue;
      stored.add(step.to.box(), filled != nullptr ? 1 : -1);
      if (filled != nullptr) stored.add(*filled, -1);
      ASSERT_TRUE(stored.are_all_zero()) << "on rank " << step.to.rank();
    }
    if (turns_ < 0) turns_ = turn;
    ASSERT_EQ(turn, turns_) << "the ranks have different numbers of slices";
  }

  /// Returns how many pairs of ranks have matched, once for each slice.
  [[nodiscard]] std::int64_t finish() const {
    EXPECT_TRUE(unmatched_.empty()) << unmatched_.size() << " sends or receives have no partner";
    return matched_;
  }

 private:
  /// All that the two ends of a route must agree on, for one slice.
  using Terms = std::vector<std::int64_t>;

  static void count(CellCounts& stored, const std::vector<schedule::Transfer>& blocks) {
    for (const schedule::Transfer& block : blocks) {
      stored.add(geometry::shifted(geometry::whole(block.extents), block.to_corner), 1);
    }
  }

  static void list(Terms& terms, const std::vector<schedule::Transfer>& blocks) {
    for (const schedule::Transfer& block : blocks) {
      for (const Extents* each : {&block.extents, &block.from_corner, &block.to_corner}) {
        terms.insert(terms.end(), each->begin(), each->end());
      }
    }
  }

  /// The transforms must store each message just as it would be packed.
  static void check_stored(const schedule::Slice& slice) {
    for (const schedule::Message& message : slice.sends) {
      const std::vector<geometry::View> packed = schedule::packed_views(message.parts);
      for (std::size_t p = 0; p < packed.size(); ++p) {
        const schedule::Transfer& part = message.parts[p];
        ASSERT_EQ(part.from.offset - message.parts[0].from.offset, packed[p].offset);
        ASSERT_EQ(dense_cells(part.extents, order_of(part.from), part.from), part.cells());
      }
    }
  }

  void match(int turn, const schedule::Step& step, const schedule::Slice& slice) {
    const int rank = step.to.rank();
    for (const bool sends : {true, false}) {
      std::map<int, Terms> by_peer;
      for (const schedule::Peer& peer : slice.direct) {
        const auto& blocks = sends ? peer.sends : peer.receives;
        if (!blocks.empty() || step.signals_all()) list(by_peer[peer.rank], blocks);
      }
      for (const schedule::Message& message : sends ? slice.sends : slice.receives) {
        Terms& terms = by_peer[message.peer];
        terms.insert(terms.end(), {message.round, message.bytes});
        list(terms, message.parts);
        for (const geometry::View& packed : schedule::packed_views(message.parts)) {
          terms.insert(terms.end(), packed.strides.begin(), packed.strides.end());
        }
      }
      for (auto& [peer, terms] : by_peer) {
        const auto [entry, is_first] = unmatched_.try_emplace(
            sends ? std::tuple(turn, rank, peer) : std::tuple(turn, peer, rank), terms);
        if (is_first) continue;
        ASSERT_EQ(entry->second, terms) << "between ranks " << rank << " and " << peer;
        unmatched_.erase(entry);
        ++matched_;
      }
    }
  }

  /// By slice, sender and receiver.
  std::map<std::tuple<int, int, int>, Terms> unmatched_;
  std::int64_t matched_ = 0;
  int turns_ = -1;
};

}  // namespace gridloom::testing
