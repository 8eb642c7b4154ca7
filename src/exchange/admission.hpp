// The checks that a call passes before it writes or signals anything.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gridloom/plan.hpp>

#include "exchange/footprint.hpp"
#include "exchange/route.hpp"
#include "exchange/site.hpp"

namespace gridloom::exchange {

/// What a plan asks of its spans.
struct Contract {
  Footprint in;
  Footprint out;
  /// A halo exchange reads and writes different cells of one span, which is not "in place".
  bool single_span = false;
  bool overwrites_input = false;
  bool symmetric_only = false;
  /// Whether peers write into this rank's memory.
  bool is_written_to = true;
  /// The output is not stored as they were told, so they must leave their blocks parked.
  bool is_restrided = false;
  // What parking needs.
  std::int64_t scratch_bytes = 0;
  int fields_per_round = 0;

  [[nodiscard]] Use input(const Field& field) const { return {field.in, in, overwrites_input}; }
  [[nodiscard]] Use output(const Field& field) const { return {field.out, out, true}; }
};

/// Refuses spans that break the contract, or else describes them in `fields`, all but the parking.
/// Returns the start of `scratch` if the call is to park there, and otherwise null.
std::byte* admit(const Site& site, const Contract& contract, detail::Fields in, detail::Fields out,
                 std::vector<Field>& fields, std::span<std::byte> scratch = {});

}  // namespace gridloom::exchange
