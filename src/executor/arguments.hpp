// The checks that a call passes before it writes or signals anything.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gridloom/plan.hpp>

#include "executor/footprint.hpp"
#include "executor/resources.hpp"
#include "executor/route.hpp"

namespace gridloom::executor {

/// What a plan asks of its spans.
struct Requirements {
  Footprint in;
  Footprint out;
  /// A halo exchange reads and writes different cells of one span, which is not "in place".
  bool single_span = false;
  bool overwrites_input = false;
  /// If not, a call in place needs no buffering.
  bool reads_while_writing = true;
  bool symmetric_only = false;
  /// Whether peers write into this rank's memory.
  bool is_written_to = true;
  /// The output is not stored as they were told, so they must leave their blocks buffered.
  bool is_restrided = false;
  // What buffering needs.
  std::int64_t scratch_bytes = 0;
  int fields_per_round = 0;
  /// Peers' blocks are added to the output, so they are always buffered.
  bool adds = false;
  /// Sums, unlike copies, need their numbers aligned.
  int alignment = 1;
  /// If the fields are unlike, what each one's span must be. They are all buffered, or none is.
  std::vector<Requirements> members{};

  [[nodiscard]] const Requirements& of(std::size_t field) const {
    return members.empty() ? *this : members[field];
  }
  [[nodiscard]] Use input(const Field& field) const {
    return {field.in, of(field.index).in, overwrites_input};
  }
  [[nodiscard]] Use output(const Field& field) const {
    return {field.out, of(field.index).out, true};
  }
};

/// Refuses a placement whose offsets would not fit a signal word.
void check_size(const char* name, const geometry::Placement& placement, std::int64_t element_bytes);

/// Refuses spans that break the requirements, or else describes them in `fields`, all but their
/// buffers. Returns the start of `scratch` if the call is to buffer there, and otherwise null.
std::byte* check_arguments(const Resources& resources, const Requirements& requirements,
                           detail::Fields in, detail::Fields out, std::vector<Field>& fields,
                           std::span<std::byte> scratch = {});

}  // namespace gridloom::executor
