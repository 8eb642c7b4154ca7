#pragma once

#include <memory>
#include <optional>

#include "fft/leg.hpp"

namespace gridloom::fft {

/// Slabs that are mapped back to back, and so make one array that every rank can address. An
/// unmodified library then transforms across ranks, and nothing is exchanged.
class CommonArray {
 public:
  /// Collective. Nothing, unless `stations` go from slabs to the spectrum in one move, and the heap
  /// lays the slabs out as one array.
  static std::optional<CommonArray> make(Workshop& workshop, Exchanges& exchanges,
                                         const std::vector<Station>& stations);

  [[nodiscard]] const Order& order() const { return order_; }
  /// Of this rank's slab.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  /// A rank's cells of `decomposition`, addressed from the start of the whole array.
  [[nodiscard]] geometry::Placement place(const SharedDecomposition& decomposition, int rank) const;

  /// Collective. Runs `first` into the array, and `second` out of it.
  [[nodiscard]] std::unique_ptr<Leg> make_leg(Workshop& workshop, const Stage& first,
                                              const Stage& second) const;

 private:
  std::shared_ptr<symmetric::Block> block_;
  std::int64_t bytes_ = 0;
  Order order_;
  geometry::View view_;
  Executor* barrier_ = nullptr;
};

}  // namespace gridloom::fft
