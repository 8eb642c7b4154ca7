#pragma once

#include "problem.hpp"

namespace heat {

struct Options {
  Problem problem;
  bool device = false;
  bool help = false;
};

inline constexpr const char* usage =
    "usage: mpirun -n RANKS 05_heat [--size POINTS] [--steps STEPS] [--device]";

/// Throws `std::invalid_argument`.
Options parse_options(int argc, const char* const* argv);

}  // namespace heat
