#pragma once

#include <cstddef>
#include <vector>

#include <gridloom/box.hpp>

#include "geometry/view.hpp"

namespace gridloom::exchange {

/// Computes a call's input one tile at a time, so that each tile goes from the cache straight to
/// its owners. It serves plans on the host that are symmetric only and have no network peers.
class Producer {
 public:
  struct Tile {
    Box cells;            ///< In global coordinates.
    geometry::View view;  ///< In the buffer that `produce` returns.
  };

  virtual ~Producer() = default;

  /// Together they cover this rank's box once.
  [[nodiscard]] virtual std::vector<Tile> tiles() const = 0;
  /// Called for each tile in turn, once all of the one before has been copied. It must not wait.
  virtual const std::byte* produce(std::size_t tile) = 0;
};

}  // namespace gridloom::exchange
