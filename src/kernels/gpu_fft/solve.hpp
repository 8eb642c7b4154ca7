// Device code: Thomas's algorithm on the lines of a tile.
//
// A tile has too few lines to keep a block busy, so each is cut into *pieces* of a few rows. The
// pivots, the elimination and the substitution are each a recurrence along the line. A thread first
// finds what its piece does to whatever enters it. Once all have, it follows that through the other
// pieces to its own. The pieces depend only on the length, so the bits do not depend on the ranks.
#pragma once

#include <cmath>
#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/multiply.hpp"

namespace gridloom::kernels::gpu_fft {

/// What the rows of one piece make of the value that enters them.
template <class Real>
struct Carry {
  /// Of a share `x`, they leave `(top[0] x + top[1]) / (bottom[0] x + bottom[1])`.
  struct Fraction {
    Real top[2];
    Real bottom[2];
  };
  struct Affine {
    Complex<Real> constant;
    Real gain;

    [[nodiscard]] GRIDLOOM_DEVICE Complex<Real> of(const Complex<Real>& x) const {
      return constant + scaled(x, gain);
    }
  };

  union {
    Fraction share;
    Affine substitution;  ///< From the unknown after the piece to its first.
  };
  Affine elimination;
  Real error;
  Real error_gain;
  Real shift;  ///< The line's.
};

static_assert(sizeof(Carry<float>) == Stage::carried_each * sizeof(float));

/// After a line's cells, its place in the tile has the inverse of each pivot, and then the Carries.
template <class Real>
class Piece {
 public:
  GRIDLOOM_DEVICE Piece(const Work<Real>& work, const Stage& stage, const TileLine<Real>& line,
                        std::uint32_t index)
      : rows_(reinterpret_cast<const MatrixRow<Real>*>(work.tile.tables[Table::of_rows])),
        length_(work.pass.axes[work.pass.axis].extent),
        index_(index),
        pieces_(stage.spread.per_line.value),
        first_(index * stage.step),
        end_(least_of(first_ + stage.step, length_)),
        is_complex_(work.pass.in.is_complex),
        cells_(line.points),
        inverses_(reinterpret_cast<Real*>(line.points + work.pass.points)),
        carries_(reinterpret_cast<Carry<Real>*>(inverses_ + length_)) {}

  GRIDLOOM_DEVICE void follow_shares(Real shift) const {
    carries_[index_].shift = shift;
    if (end_ == length_) return;
    typename Carry<Real>::Fraction share{{1, 0}, {0, 1}};
    each_row<reads>([&](const Row& row) {
      GRIDLOOM_UNROLL
      for (int c = 0; c < 2; ++c) {
        share.top[c] = (shift + row.sum) * share.bottom[c] - row.below * share.top[c];
        share.bottom[c] = share.top[c] - row.above * share.bottom[c];
      }
      const Real scale = 1 / (std::fabs(share.bottom[0]) + std::fabs(share.bottom[1]));
      share = {{share.top[0] * scale, share.top[1] * scale},
               {share.bottom[0] * scale, share.bottom[1] * scale}};
    });
    carries_[index_].share = share;
  }

  /// The very last pivot is kept as it is, until its error is known.
  GRIDLOOM_DEVICE void find_pivots() const {
    Pivots<Math<Real>, Real, Real> pivots(carries_[index_].shift);
    for (std::uint32_t p = 0; p < index_; ++p) {
      const auto [top, bottom] = carries_[p].share;
      pivots.share = (top[0] * pivots.share + top[1]) / (bottom[0] * pivots.share + bottom[1]);
    }
    typename Carry<Real>::Affine elimination{{0, 0}, 1};
    Real error_gain = 1;
    each_row<writes_inverses>([&](Row& row) {
      pivots.eliminate(row);
      error_gain *= std::fabs(row.below);
      row.inverse = pivots.pivot;
      if (row.is_last) return;
      row.inverse = 1 / pivots.pivot;
      pivots.divide(row, row.inverse);
      error_gain *= std::fabs(row.inverse * (row.inverse * row.above));
      elimination = {scaled(row.cell - scaled(elimination.constant, row.below), row.inverse),
                     -elimination.gain * row.below * row.inverse};
    });
    carries_[index_].elimination = elimination;
    carries_[index_].error = std::fabs(pivots.error);
    carries_[index_].error_gain = error_gain;
  }

  GRIDLOOM_DEVICE void eliminate() const {
    Complex<Real> last{0, 0};
    for (std::uint32_t p = 0; p < index_; ++p) last = carries_[p].elimination.of(last);
    if (end_ == length_) {
      Real error = 0;
      for (std::uint32_t p = 0; p < pieces_; ++p) {
        error = carries_[p].error + carries_[p].error_gain * error;
      }
      Math<Real>::invert(inverses_[length_ - 1], error);
    }
    typename Carry<Real>::Affine substitution{{0, 0}, 1};
    each_row<writes_cells>([&](Row& row) {
      row.cell = last = scaled(row.cell - scaled(last, row.below), row.inverse);
      substitution = {substitution.of(last), -substitution.gain * row.inverse * row.above};
    });
    carries_[index_].substitution = substitution;
  }

  GRIDLOOM_DEVICE void substitute() const {
    Complex<Real> last{0, 0};
    for (std::uint32_t p = pieces_ - 1; p > index_; --p) last = carries_[p].substitution.of(last);
    each_row<writes_cells, -1>(
        [&](Row& row) { row.cell = last = row.cell - scaled(last, row.inverse * row.above); });
  }

 private:
  struct Row : MatrixRow<Real> {
    Complex<Real> cell;
    Real inverse;
    bool is_last;
  };
  enum Access { reads, writes_inverses, writes_cells };

  /// Rows are loaded a few at a time, since no load may pass a store to the tile.
  template <Access access, int direction = 1, class Visit>
  GRIDLOOM_DEVICE void each_row(const Visit& visit) const {
    constexpr std::uint32_t few = 4;
    const std::uint32_t count = end_ - first_;
    const auto index_of = [&](std::uint32_t i) {
      return direction > 0 ? first_ + least_of(i, count - 1) : end_ - 1 - least_of(i, count - 1);
    };
    GRIDLOOM_NO_UNROLL
    for (std::uint32_t done = 0; done < count; done += few) {
      Row rows[few];
      GRIDLOOM_UNROLL
      for (std::uint32_t r = 0; r < few; ++r) {
        const std::uint32_t j = index_of(done + r);
        rows[r] = {rows_[j], cell(j), inverses_[j], j + 1 == length_};
      }
      GRIDLOOM_UNROLL
      for (std::uint32_t r = 0; r < few; ++r) {
        if (done + r >= count) continue;
        visit(rows[r]);
        if (access == writes_inverses) inverses_[index_of(done + r)] = rows[r].inverse;
        if (access == writes_cells) set_cell(index_of(done + r), rows[r].cell);
      }
    }
  }

  [[nodiscard]] GRIDLOOM_DEVICE Complex<Real> cell(std::uint32_t j) const {
    return is_complex_ ? value_of(cells_[j]) : Complex<Real>{reinterpret_cast<Real*>(cells_)[j], 0};
  }
  GRIDLOOM_DEVICE void set_cell(std::uint32_t j, const Complex<Real>& value) const {
    if (is_complex_) {
      cells_[j] = point_of(value);
    } else {
      reinterpret_cast<Real*>(cells_)[j] = value.re;
    }
  }

  const MatrixRow<Real>* rows_;
  std::uint32_t length_;
  std::uint32_t index_;
  std::uint32_t pieces_;
  std::uint32_t first_;
  std::uint32_t end_;
  bool is_complex_;
  Point<Real>* cells_;
  Real* inverses_;
  Carry<Real>* carries_;
};

/// A Stage::solve.
template <class Real>
GRIDLOOM_DEVICE void solve_tile(const Work<Real>& work, const Stage& stage) {
  GRIDLOOM_NO_UNROLL
  for (int sweep = 0; sweep < 4; ++sweep) {
    if (sweep > 0) device::sync_workers();
    each_item(work, stage.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
      const Piece<Real> piece(work, stage, line, u);
      if (sweep == 0) piece.follow_shares(LineMultiplier<Real>(work, line).shift());
      if (sweep == 1) piece.find_pivots();
      if (sweep == 2) piece.eliminate();
      if (sweep == 3) piece.substitute();
    });
  }
}

}  // namespace gridloom::kernels::gpu_fft
