#include "fourier.hpp"

namespace gridloom::decomp2d {

Grid Fourier::spectrum_grid(bool is_field_complex) const {
  Grid modes = grid_;
  if (!is_field_complex) modes.fine[pencil_] = grid_.fine[pencil_] / 2 + 1;
  return modes;
}

detail::UntypedFft& Fourier::plan_for(Element field) {
  std::optional<detail::UntypedFft>& plan = field.is_complex ? complex_ : real_;
  if (plan) return *plan;
  FftOptions options{
      .scaling = Scaling::none,
      .spectrum = decomposition_.layout(spectrum_grid(field.is_complex), spectrum_pencil())};
  if (!field.is_complex) options.real_axis = pencil_;
  const detail::FftTypes types{static_cast<int>(field.real_bytes), field.is_complex, true};
  return plan.emplace(decomposition_.context(), decomposition_.layout(grid_, pencil_), types,
                      options);
}

void Fourier::run(bool is_forward, const Field& in, const Field& out) {
  const Field& field = is_forward ? in : out;
  const Field& modes = is_forward ? out : in;
  decomposition_.check_shape(field, grid_, pencil_);
  decomposition_.check_shape(modes, spectrum_grid(field.element.is_complex), spectrum_pencil());
  huge_pages_.prefer_if_fresh(out);

  detail::UntypedFft& plan = plan_for(field.element);
  const Contiguous source(in);
  const Contiguous target(out);
  const detail::Field input = source.input();
  const detail::Field output = target.output();
  if (is_forward) {
    plan.forward_fields({&input, 1}, {&output, 1}, {});
  } else {
    plan.backward_fields({&input, 1}, {&output, 1}, {});
  }
  target.store();
  huge_pages_.move_once(in);
  huge_pages_.move_once(out);
}

}  // namespace gridloom::decomp2d
