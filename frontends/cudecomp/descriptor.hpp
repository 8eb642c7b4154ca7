// A grid descriptor, and the plans that its calls have needed so far.
//
// Planning is collective, so plans are cached only by what all ranks share: the operation and the
// element size, and for a halo update the extents and the period. Pointers, padding and a
// transpose's halo extents are each rank's own, and reach the plan through `restride`.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <gridloom/front_end.hpp>

#include "grid.hpp"
#include "team.hpp"

namespace gridloom::cudecomp {

struct TransposeCall {
  Direction direction;
  const void* input;
  void* output;
  void* work;
  Margins from;
  Margins to;
  Stream stream;
};

struct HaloCall {
  int axis;
  int dim;
  bool periodic;
  void* field;
  void* work;
  Margins margins;
  Stream stream;
};

class Descriptor {
 public:
  /// Collective. `config` has been checked, and leaves nothing to tune.
  Descriptor(Team& team, const Config& config);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// The context in which this descriptor's buffers belong.
  [[nodiscard]] const std::shared_ptr<const Context>& context() const {
    return transposing_.context;
  }

  /// Collective. Only the first call of its kind plans.
  void run(std::int64_t element_bytes, const TransposeCall& call);
  void run(std::int64_t element_bytes, const HaloCall& call);

 private:
  struct CachedTranspose {
    detail::UntypedPlan plan;
    /// The plan has no workspace, and some rank counts on its peers reaching `work`.
    bool needs_reach = false;
    /// Of the latest call.
    std::optional<std::array<Margins, 2>> margins{};
  };

  struct CachedHalo {
    detail::UntypedPlan plan;
    Triple padding;  ///< Of the latest call.
  };

  /// The element size and the direction.
  using TransposeKey = std::pair<std::int64_t, Direction>;
  /// The element size, the axis, the dimension, whether that is periodic, and the halo extents.
  using HaloKey = std::tuple<std::int64_t, int, int, bool, Triple>;

  CachedTranspose plan_transpose(std::int64_t element_bytes, const TransposeCall& call,
                                 bool own_workspace);
  CachedHalo plan_halo(std::int64_t element_bytes, const HaloCall& call);

  /// The first use is collective.
  [[nodiscard]] Layout layout(int axis, const Margins& margins);
  [[nodiscard]] bool is_in_reach(const void* work) const;

  Team& team_;
  Grid grid_;
  Venue transposing_;
  Venue updating_;
  std::vector<Layout> pencils_;
  std::map<TransposeKey, CachedTranspose> transposes_;
  std::map<HaloKey, CachedHalo> halos_;
  /// Plans that gave way to one with a workspace. A captured graph may still run them.
  std::vector<detail::UntypedPlan> superseded_;
};

}  // namespace gridloom::cudecomp
