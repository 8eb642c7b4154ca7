#include "soak/transforms.hpp"

namespace gridloom::cli {

std::optional<TransformSteps> draw_transform(const Context& /*context*/, testing::Dice& /*dice*/) {
  return std::nullopt;
}

}  // namespace gridloom::cli
