#include "fft/draws.hpp"

#include <cmath>

namespace gridloom::testing {
namespace {

Basis draw_basis(Dice& dice, std::int64_t extent) {
  if (dice.between(0, 2) > 0) return Basis::fourier;
  return static_cast<Basis>(dice.between(extent > 1 ? 1 : 2, 8));
}

}  // namespace

FftCase draw_fft(Dice& dice, const Context& context, std::int64_t cells) {
  Extents extents;
  const int axes = dice.one_of(std::array{2, 2, 3, 3, 3, 3, 4, 5});
  const int longest =
      cells > 0 ? std::lround(2 * std::pow(cells, 1.0 / axes)) : 60 / (axes * axes) + 5;
  for (int a = 0; a < axes; ++a) extents.push_back(dice.between(1, longest));
  const Layout layout = dice.any_layout(context, extents, 1);

  FftOptions options{.scaling = static_cast<Scaling>(dice.between(0, 4)),
                     .preserve_input = dice.between(0, 3) > 0,
                     .strategy = dice.coin() ? FftStrategy::fused : FftStrategy::staged};
  AxisList<int> fourier;
  const int certain = dice.between(0, axes - 1);
  for (int a = 0; a < axes; ++a) {
    const bool is_transformed = a == certain || dice.between(0, 4) > 0;
    options.bases.push_back(is_transformed ? draw_basis(dice, extents[a]) : Basis::fourier);
    if (is_transformed) options.axes.push_back(a);
    if (is_transformed && options.bases[a] == Basis::fourier) fourier.push_back(a);
  }
  const bool is_complex = dice.coin();
  Extents modes = extents;
  if (!is_complex && !fourier.empty()) {
    options.real_axis = dice.one_of(fourier);
    modes[*options.real_axis] = extents[*options.real_axis] / 2 + 1;
  }
  const Layout wanted = dice.any_layout(context, modes, 1);
  const int end = dice.between(0, 4);
  if (end == 0) options.spectrum = wanted;
  if (end == 1) options.transposed = false;
  if (end == 2) options.whole_axis = dice.between(0, axes - 1);
  if (end > 0 && dice.coin()) options.storage = {wanted.order(), wanted.halo(), wanted.padding()};

  Storage storage = dice.storage();
  storage.offset = dice.between(0, 2);
  options.fields = dice.between(1, 3);
  const detail::FftTypes types{dice.coin() ? 4 : 8, is_complex, is_complex || !fourier.empty()};
  return {layout, types, options, storage, modes};
}

}  // namespace gridloom::testing
