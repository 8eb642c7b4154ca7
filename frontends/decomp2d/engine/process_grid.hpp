// Which cells each rank owns. Nothing here communicates.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include <gridloom/box.hpp>
#include <gridloom/cuts.hpp>

namespace gridloom::decomp2d {

using Triple = std::array<int, 3>;

/// A global array, as the cells `first`, `first + step`, ... of a `fine` one. A rank owns those
/// whose fine cells it owns. That describes coarse grids and planes too.
struct Grid {
  Triple fine{};
  Triple first{};
  Triple step{1, 1, 1};

  /// How many cells come before that fine one.
  [[nodiscard]] std::int64_t cells_before(int axis, std::int64_t fine_cell) const {
    return fine_cell <= first[axis] ? 0 : (fine_cell - first[axis] - 1) / step[axis] + 1;
  }
  [[nodiscard]] Extents extents() const {
    return {cells_before(0, fine[0]), cells_before(1, fine[1]), cells_before(2, fine[2])};
  }

  friend auto operator<=>(const Grid&, const Grid&) = default;
};

/// Which ranks get one cell more.
enum class Remainders { last, first };

/// Here and throughout, a `pencil` is the axis that is whole, from 0.
class ProcessGrid {
 public:
  /// Chooses the `shape` unless both of its counts are positive. Refuses a wrong product.
  ProcessGrid(std::array<int, 2> shape, int ranks, int rank, Remainders remainders);

  [[nodiscard]] const std::array<int, 2>& shape() const { return shape_; }

  /// Into how many parts those pencils cut `axis`.
  [[nodiscard]] int parts(int pencil, int axis) const;
  [[nodiscard]] Cuts cuts(const Grid& grid, int pencil) const;
  /// What this rank owns.
  [[nodiscard]] Box box(const Grid& grid, int pencil) const;

 private:
  [[nodiscard]] std::int64_t start_of(const Grid& grid, int pencil, int axis, int part) const;

  std::array<int, 2> shape_;
  std::array<int, 2> place_{};
  Remainders remainders_;
};

}  // namespace gridloom::decomp2d
