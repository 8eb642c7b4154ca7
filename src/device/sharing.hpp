#pragma once

#include <algorithm>

namespace gridloom::device {

/// How this rank shares its GPU.
struct Sharing {
  int ranks = 1;
  int index = 0;     ///< This rank's, among those.
  double limit = 1;  ///< The part of the multiprocessors that MPS lets each use.

  /// Of the multiprocessors that this rank can use, the part that no other rank needs.
  [[nodiscard]] double share() const { return std::min(1 / (limit * ranks), 1.0); }
};

}  // namespace gridloom::device
