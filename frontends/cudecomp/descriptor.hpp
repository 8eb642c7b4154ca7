// A grid descriptor, and the plans that its calls have needed so far.
//
// Planning is collective, so plans are cached only by what all ranks share: the operation and the
// element size, and for a halo update the extents and the period. Pointers, padding and a
// transpose's halo extents are each rank's own, and reach the plan through `restride`.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include <gridloom/halo.hpp>
#include <gridloom/transpose.hpp>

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
  template <class T>
  struct CachedTranspose {
    Transpose<T> plan;
    /// The plan has no workspace, and some rank counts on its peers reaching `work`.
    bool needs_reach = false;
    /// Of the latest call.
    std::optional<std::array<Margins, 2>> margins{};
  };

  template <class T>
  struct CachedHalo {
    Halo<T> plan;
    Triple padding;  ///< Of the latest call.
  };

  /// The axis, the dimension, whether that is periodic, and the halo extents.
  using HaloKey = std::tuple<int, int, bool, Triple>;

  template <std::size_t bytes>
  struct Plans {
    using Element = std::array<std::byte, bytes>;
    std::map<Direction, CachedTranspose<Element>> transposes;
    std::map<HaloKey, CachedHalo<Element>> halos;
  };

  template <class Visit>
  void with_plans(std::int64_t element_bytes, const Visit& visit);

  template <class T>
  void transpose(std::map<Direction, CachedTranspose<T>>& cache, const TransposeCall& call);
  template <class T>
  CachedTranspose<T> plan_transpose(const TransposeCall& call, bool own_workspace);
  template <class T>
  void update_halos(std::map<HaloKey, CachedHalo<T>>& cache, const HaloCall& call);

  [[nodiscard]] Layout layout(int axis, const Margins& margins) const;
  [[nodiscard]] bool is_in_reach(const void* work) const;

  Team& team_;
  Grid grid_;
  Venue transposing_;
  Venue updating_;
  std::vector<Layout> pencils_;
  Plans<4> narrow_;
  Plans<8> middle_;
  Plans<16> wide_;
};

}  // namespace gridloom::cudecomp
