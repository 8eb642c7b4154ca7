// The ways to get from one array to the next. Making any of them is collective.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "fft/exchanges.hpp"
#include "fft/itinerary.hpp"
#include "geometry/placement.hpp"

namespace gridloom::fft {

/// The work at one station, and the move to the next, if there is one.
struct Stage {
  const Station& station;
  Direction direction;
  double factor;
  geometry::Placement from;
  geometry::Placement to;
  bool preserves;  ///< Whether `from` must be left as it is.

  /// This rank's cells of `from`, to be transformed into `to`'s memory, or else left in the cache.
  [[nodiscard]] Task task(const Workshop& workshop, bool into_target) const;
  /// The boxes that the transforms leave.
  [[nodiscard]] geometry::Placement transformed() const {
    return {station.exit(direction).decomposition, from.rank(), {}};
  }
  /// Moves those to `to`.
  [[nodiscard]] geometry::Schedule schedule() const;
};

class Leg {
 public:
  virtual ~Leg() = default;
  /// The addresses are the starts of the arrays.
  virtual void run(const std::byte* from, std::byte* to, Exchanges& exchanges) = 0;
};

/// A pass with no exchange.
std::unique_ptr<Leg> make_local_leg(Workshop& workshop, const Stage& stage);
/// An exchange with no transforms.
std::unique_ptr<Leg> make_plain_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage);
/// On the host: each tile goes from the cache to its owners, which must all be mapped.
std::unique_ptr<Leg> make_fused_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage);
/// Each slice is transformed into a buffer, and is exchanged while the next is transformed.
std::unique_ptr<Leg> make_staged_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage);

/// Where `placement`'s owned cells begin, in bytes.
inline std::int64_t origin_of(const geometry::Placement& placement, const Block& block) {
  return placement.view(placement.box()).offset * block.element_bytes();
}

}  // namespace gridloom::fft
