#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "executor/resources.hpp"
#include "geometry/placement.hpp"
#include "group/messages.hpp"
#include "io/staging.hpp"
#include "io/stripes.hpp"

namespace gridloom::io {

/// Moves cells between the ranks that own them and the ranks whose stripes they lie in, a round at
/// a time, through three host buffers that each hold one stripe.
///
/// A rank first posts all messages for its own stripe, which fit at once, and only then waits for
/// any. So the messages for its own cells can go a bufferful at a time, and nothing deadlocks.
class Shuffle {
 public:
  static constexpr int buffers = 3;

  /// `group` has the context's ranks, and carries no other messages.
  Shuffle(const executor::Resources& resources, std::shared_ptr<group::Group> group,
          const geometry::Placement& placement, const Stripes& stripes, std::int64_t element_bytes,
          Stream stream);

  /// This rank's stripe of that round, as the file has it.
  [[nodiscard]] std::span<std::byte> stripe(std::int64_t round) const;

  // These are collective, but raise only this rank's errors.

  /// Fills `stripe(round)` from the arrays of all ranks.
  void gather(std::int64_t round, const std::byte* array);
  /// The opposite.
  void scatter(std::int64_t round, std::byte* array);

 private:
  /// Cells that have one owner and lie in one stripe.
  struct Part {
    int peer;
    Box box;
    std::int64_t packed_at;  ///< In the buffer of its message, in elements.
  };
  using Parts = std::vector<Part>;
  enum Place { in_array, in_stripe, in_array_messages, in_stripe_messages };
  enum Direction { send, receive };

  [[nodiscard]] Parts own_part() const;
  /// The parts of this rank's stripe that others own.
  [[nodiscard]] Parts stripe_parts() const;
  /// This rank's cells in the stripes of others, in bufferfuls.
  [[nodiscard]] std::vector<Parts> array_parts() const;

  [[nodiscard]] std::byte* address(Place place) const;
  [[nodiscard]] geometry::View view(const Part& part, Place place) const;
  void copy(const Parts& parts, Place from, Place to);
  [[nodiscard]] group::Messages post(Direction direction, const Parts& parts, Place place) const;

  std::shared_ptr<group::Group> group_;
  const geometry::Placement& placement_;
  Stripes stripes_;
  std::int64_t element_bytes_;
  bool on_gpu_;
  Staging staging_;

  std::int64_t round_ = 0;
  std::byte* array_ = nullptr;
};

}  // namespace gridloom::io
