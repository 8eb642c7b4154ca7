#pragma once

#include <array>
#include <vector>

#include "bench/baseline/packing.hpp"

namespace gridloom::cli::baseline {

/// A periodic halo exchange on X pencils, axis after axis. Each face spans the ghosts of the axes
/// before it, which fills edges and corners. All fields share one message to each neighbour, and
/// an undivided axis wraps by a local copy.
class Neighbours {
 public:
  /// No rank may own fewer cells along an axis than the halo is wide.
  Neighbours(Backend& backend, const Layout& layout, const AxisList<int>& grid,
             std::vector<Bytes> fields, int element_bytes);

  void run() const;

 private:
  /// The exchange along one axis. Arrays hold the low side, then the high side.
  struct Stage {
    BlockCopy wrap;
    std::array<int, 2> neighbours{};
    /// For all fields, to one neighbour.
    int message_bytes = 0;
    /// For each field.
    std::vector<BlockCopy> pack;
    std::vector<BlockCopy> unpack;
  };

  void exchange(const Stage& stage) const;

  std::vector<Bytes> fields_;
  MessageBuffers buffers_;
  std::array<Stage, 3> stages_;
};

}  // namespace gridloom::cli::baseline
