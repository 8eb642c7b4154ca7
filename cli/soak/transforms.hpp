#pragma once

#include <functional>

#include "support/dice.hpp"

namespace gridloom::cli {

/// The steps of one checked FFT call.
struct TransformSteps {
  std::function<void(bool is_forward)> prepare;
  std::function<void(Stream)> run;
  std::function<void(Stream)> check;
};

/// Collective. Plans a random FFT.
TransformSteps draw_transform(const Context& context, testing::Dice& dice);

}  // namespace gridloom::cli
