// Arithmetic on boxes.
#pragma once

#include <algorithm>
#include <cstdint>

#include <gridloom/box.hpp>

namespace gridloom::geometry {

inline Extents zeros(int axes) { return Extents::filled(axes, 0); }

inline Box whole(const Extents& extents) { return {zeros(extents.size()), extents}; }

inline Extents negated(Extents shift) {
  for (std::int64_t& value : shift) value = -value;
  return shift;
}

inline Box shifted(Box box, const Extents& shift) {
  for (int a = 0; a < box.axes(); ++a) {
    box.lo[a] += shift[a];
    box.hi[a] += shift[a];
  }
  return box;
}

inline Box intersection(Box box, const Box& other) {
  for (int a = 0; a < box.axes(); ++a) {
    box.lo[a] = std::max(box.lo[a], other.lo[a]);
    box.hi[a] = std::max(box.lo[a], std::min(box.hi[a], other.hi[a]));
  }
  return box;
}

}  // namespace gridloom::geometry
