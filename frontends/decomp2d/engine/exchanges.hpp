// Transposes and halo updates. The first call of a kind plans, and the plan is kept.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include <gridloom/front_end.hpp>

#include "decomposition.hpp"
#include "huge_pages.hpp"

namespace gridloom::decomp2d {

class Exchanges {
 public:
  explicit Exchanges(const Decomposition& decomposition) : decomposition_(decomposition) {}

  /// Collective, unless the two pencils are the same boxes.
  void transpose(const Grid& grid, int from, int to, const Field& in, const Field& out);

  /// Collective. `out` is contiguous, and has `level` ghosts on the pencil's split axes.
  void update_halo(const Grid& grid, int pencil, int level, const Field& in, const Field& out);

 private:
  /// The grid, a pencil, the other pencil or the halo's level, and the element's size.
  using Key = std::tuple<Grid, int, int, std::int64_t>;

  const Decomposition& decomposition_;
  HugePages huge_pages_{*decomposition_.context().options().huge_pages};
  std::map<Key, detail::UntypedPlan> transposes_;
  std::map<Key, detail::UntypedPlan> halos_;
};

}  // namespace gridloom::decomp2d
