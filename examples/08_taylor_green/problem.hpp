#pragma once

#include <cstdint>

namespace taylor_green {

/// What a restart must not change.
struct Problem {
  std::int64_t size;  ///< Points along each side of the periodic box, which is 2 pi long.
  double reynolds;
  double dt;

  [[nodiscard]] double viscosity() const { return 1 / reynolds; }
};

}  // namespace taylor_green
