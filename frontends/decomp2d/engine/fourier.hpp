// What `decomp_2d_fft_init` sets up.
#pragma once

#include <optional>

#include <gridloom/front_end.hpp>

#include "decomposition.hpp"
#include "huge_pages.hpp"

namespace gridloom::decomp2d {

/// Transforms between the X and Z pencils of one grid, with no scaling. Its calls are collective,
/// and the first for real fields and the first for complex ones plan.
class Fourier {
 public:
  /// The field's `pencil` is X or Z. A real transform halves that axis.
  Fourier(const Decomposition& decomposition, const Grid& grid, int pencil)
      : decomposition_(decomposition), grid_(grid), pencil_(pencil) {}

  [[nodiscard]] const Grid& field_grid() const { return grid_; }
  [[nodiscard]] int field_pencil() const { return pencil_; }
  [[nodiscard]] Grid spectrum_grid(bool is_field_complex) const;
  [[nodiscard]] int spectrum_pencil() const { return 2 - pencil_; }

  void run(bool is_forward, const Field& in, const Field& out);

 private:
  detail::UntypedFft& plan_for(Element field);

  const Decomposition& decomposition_;
  HugePages huge_pages_{*decomposition_.context().options().huge_pages};
  Grid grid_;
  int pencil_;
  std::optional<detail::UntypedFft> real_;
  std::optional<detail::UntypedFft> complex_;
};

}  // namespace gridloom::decomp2d
