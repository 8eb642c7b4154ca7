// What an FFT's step does to its lines, one axis after another.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/fft/bases.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels {

struct AxisPass {
  int axis = 0;
  LineKind kind{};
  std::int64_t from_length = 0;
  std::int64_t to_length = 0;
  bool multiplies = false;  ///< What it reads, before it transforms that.
};

/// One or two. A step that convolves has both along the same axis.
std::vector<AxisPass> passes_of(const schedule::FftProblem& problem, const schedule::Step& step);

/// This rank's modes in the middle step of a convolution.
Box multiplied_modes(const schedule::FftProblem& problem, const schedule::Step& step);

/// Where the factors and divisors of `axis` start, in a Multiplier for `modes`.
std::int64_t first_term(const Box& modes, int axis);

}  // namespace gridloom::kernels
