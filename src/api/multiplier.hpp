// Checks a caller's Multiplier, and puts it in the form that kernels read.
#pragma once

#include <cstddef>
#include <vector>

#include <gridloom/multiplier.hpp>

#include "kernels/fft/multiplier.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::detail {

/// What a kernels::Multiplier points to.
struct MultiplierTerms {
  std::vector<std::byte> factors;
  std::vector<std::byte> divisors;
  std::vector<std::byte> rows;
};

/// The part of `given` for this rank's `modes`. It refuses numbers that do not suit the problem,
/// but does not look at the memory of `values`.
kernels::Multiplier checked_multiplier(const Multiplier& given, const schedule::FftProblem& problem,
                                       const Box& modes, MultiplierTerms& terms);

}  // namespace gridloom::detail
