#pragma once

#include <gridloom/axes.hpp>

namespace gridloom {

/// How the ghosts beyond a wall are filled. The rules are those of PyWavelets' `pad`, and are shown
/// for the cells `a b c` behind a low wall. The two that change signs need elements that are
/// numbers.
enum class Wall {
  none,           ///< They are left alone.
  zero,           ///< `0 0 | a b c`
  symmetric,      ///< `b a | a b c`
  antisymmetric,  ///< `-b -a | a b c`
  reflect,        ///< `c b | a b c`, where `a` lies on the wall.
  antireflect,    ///< `2a-c 2a-b | a b c`, likewise.
};

/// The rules at the two ends of an axis.
struct WallPair {
  constexpr WallPair(Wall both = Wall::none) : low(both), high(both) {}
  constexpr WallPair(Wall at_low, Wall at_high) : low(at_low), high(at_high) {}

  Wall low;
  Wall high;

  friend constexpr bool operator==(const WallPair&, const WallPair&) = default;
};

/// By global axis: `{Wall::none, Wall::symmetric, {Wall::antisymmetric, Wall::zero}}`.
using Walls = AxisList<WallPair>;

}  // namespace gridloom
