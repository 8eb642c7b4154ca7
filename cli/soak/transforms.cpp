#include "soak/transforms.hpp"

#include "fft/draws.hpp"
#include "fft/fft_trial.hpp"

namespace gridloom::cli {

TransformSteps draw_transform(const Context& context, testing::Dice& dice) {
  const testing::FftCase drawn = testing::draw_fft(dice, context);
  const auto trial = std::make_shared<testing::FftTrial>(context, drawn.layout, drawn.types,
                                                         drawn.options, drawn.storage);
  return {[trial](bool is_forward) { trial->prepare(is_forward); },
          [trial](Stream stream) { trial->run(stream); },
          [trial](Stream stream) { trial->check(stream); }};
}

}  // namespace gridloom::cli
