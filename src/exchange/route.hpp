#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <gridloom/stream.hpp>

#include "copy/signals.hpp"

namespace gridloom::exchange {

struct Site;
struct Wiring;

/// One field of a call.
struct Field {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;
  /// `out` is still being read, so every block is parked.
  bool in_place = false;
  /// Peers cannot write `out`, or must not yet, so the blocks of the direct route are parked.
  bool parks_direct = false;
  std::byte* parking = nullptr;
  /// In the heap, of whichever of the two the direct route writes.
  std::int64_t offset = 0;

  /// Where the blocks go that this rank writes itself.
  [[nodiscard]] std::byte* local_target() const { return in_place ? parking : out; }
};

/// The fields that share one round of signals.
struct Round {
  std::array<Field, copy::max_fields> fields{};
  int count = 0;
  /// The count, and whether another round follows. Ranks that pass different numbers of fields
  /// find out by it, before they write.
  int signature = 0;
  Stream stream{};
  /// How this rank's spans are stored: 0 as planned, and then in the order of `add_striding`.
  std::size_t striding = 0;

  [[nodiscard]] copy::Word landing(int field) const {
    return copy::Landing{fields[field].offset, fields[field].parks_direct, signature}.word();
  }
};

/// A plan's failure on its way to the executor.
struct Failure {
  copy::Verdict verdict;
};

/// One way for blocks to reach their peers. No call waits: on a GPU a route may enqueue everything
/// at once, and be done.
class Route {
 public:
  virtual ~Route() = default;

  /// Prepares the same copies for `wiring`, which is the planned one restrided. Not collective.
  virtual void add_striding(const Site& site, const Wiring& wiring) = 0;

  /// `round` stays as it is until the route is done.
  virtual void begin(const Round& round) = 0;
  /// Does what can be done now, and says whether that was anything. May throw a Failure.
  virtual bool advance() { return false; }
  /// Whether all arrivals are in and nothing still reads the input; on a GPU, in stream order.
  [[nodiscard]] virtual bool is_done() const { return true; }
  /// A peer that holds it up, if it is not waiting just for this rank's GPU.
  [[nodiscard]] virtual std::optional<int> awaited() const { return std::nullopt; }

  /// The plan has failed. Stops, and sees to it that this route's peers learn `verdict`.
  virtual void abandon(copy::Verdict /*verdict*/) noexcept {}
  /// On a GPU, the part of that which must follow the calls already enqueued, as `stream` does.
  virtual void take_leave(copy::Verdict /*verdict*/, Stream /*stream*/) {}
  /// A failed plan was called. Peers whose waits cannot be released get a round of nothing.
  virtual void attend(const Round& /*round*/) {}
  /// All ranks have retired the plan.
  virtual void release() {}

  [[nodiscard]] virtual std::int64_t staging_bytes() const { return 0; }
};

}  // namespace gridloom::exchange
