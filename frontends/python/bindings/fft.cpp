#include <gridloom/fft.hpp>
#include <gridloom/tune.hpp>

#include "caller.hpp"

namespace gridloom::python {
namespace {

detail::FftTypes types_of(const std::string& field_dtype, const std::string& mode_dtype) {
  const dlpack::Type field = dlpack::find_type(field_dtype).type;
  const bool is_complex = dlpack::is_complex(field);
  return {static_cast<int>(dlpack::bytes_of(field)) / (is_complex ? 2 : 1), is_complex,
          dlpack::is_complex(dlpack::find_type(mode_dtype).type)};
}

/// A plan that is made before its `Caller`, which needs to know the spectrum.
struct Planned : FftPlan {
  explicit Planned(detail::FftState* adopted) : FftPlan(adopted) {}
};

class Transform final : public Caller, public FftPlan {
 public:
  Transform(const Guarded& context, Planned plan, const Layout& field, const std::string& dtype,
            const std::string& mode_dtype, bool writes_input)
      : Caller(context, {field, dtype, context.gpu()}, {plan.spectrum(), mode_dtype, context.gpu()},
               writes_input),
        FftPlan(std::move(plan)) {}

  /// Says of which kind the next convolution is, so that a refusal fails the right plan.
  void begin_convolution(std::optional<int> tridiagonal_axis) {
    multipliers_.clear();
    tridiagonal_axis_ = tridiagonal_axis;
  }

  /// Plans one of that kind.
  void plan_convolution(Guarded& context, std::size_t multipliers) {
    Multiplier kind;
    if (tridiagonal_axis_) kind.tridiagonal = Tridiagonal{*tridiagonal_axis_};
    context.use([&](Context&) { plan_convolve(std::vector(multipliers, kind)); });
  }

  /// Adds one to the next convolution, which must follow before `values` dies.
  void add_multiplier(const Multiplier& terms, const Form* form, nb::handle values, int real_bytes,
                      bool is_complex) {
    Multiplier& added = multipliers_.emplace_back(terms);
    if (form == nullptr) return;
    try {
      const std::span<std::byte> memory = form->admit(values, false);
      added.values = {{memory.data(), memory.size()}, real_bytes, is_complex};
    } catch (const std::invalid_argument& why) {
      throw std::invalid_argument(std::string("the multiplier's array of values ") + why.what());
    }
  }

 private:
  void enter(Way way, detail::Fields in, detail::Fields out, Stream stream) override {
    switch (way) {
      case forward:
        return forward_fields(in, out, stream);
      case backward:
        return backward_fields(in, out, stream);
      case start_forward:
        return start_forward_fields(in, out, stream);
      case start_backward:
        return start_backward_fields(in, out, stream);
      case backward_adjoint:
        return backward_adjoint_fields(in, out, stream);
      case forward_adjoint:
        return forward_adjoint_fields(in, out, stream);
      case convolve:
        return convolve_fields(in[0], multipliers_, out, stream);
    }
  }

  void leave(Stream stream) override { finish(stream); }

  void fail(Way way, std::size_t fields, const Error& refusal, Stream stream) override {
    using Which = detail::FftCall;
    if (way == convolve) detail::refuse_convolve(*this, fields, tridiagonal_axis_, refusal, stream);
    constexpr std::array calls{Which::forward,  Which::backward,         Which::forward,
                               Which::backward, Which::backward_adjoint, Which::forward_adjoint};
    detail::refuse_call(*this, calls.at(way), fields, refusal, stream);
  }

  std::vector<Multiplier> multipliers_;
  std::optional<int> tridiagonal_axis_;
};

AxisList<AxisValues> by_axis(const std::vector<std::optional<AxisValues>>& given) {
  AxisList<AxisValues> all;
  for (const auto& values : given) all.push_back(values.value_or(AxisValues()));
  return all;
}

void bind_multipliers(nb::module_& module) {
  nb::class_<AxisValues>(module, "AxisValues")
      .def("__init__", [](AxisValues* self, const nb::bytes& numbers, int real_bytes,
                          bool is_complex) {
        const std::size_t count = numbers.size() / real_bytes / (is_complex ? 2 : 1);
        new (self) AxisValues(detail::Numbers({numbers.data(), count}, real_bytes, is_complex));
      });
  using Terms = std::vector<std::optional<AxisValues>>;
  nb::class_<Multiplier>(module, "Multiplier")
      .def(
          "__init__",
          [](Multiplier* self, const Terms& factors, const Terms& divisor_terms,
             std::optional<int> axis, const std::vector<AxisValues>& diagonals) {
            new (self) Multiplier{{}, by_axis(factors), by_axis(divisor_terms)};
            if (axis)
              self->tridiagonal = {*axis, diagonals.at(0), diagonals.at(1), diagonals.at(2)};
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

Transform* plan(Guarded& context, const Layout& field, const std::string& dtype,
                const std::string& mode_dtype, const FftOptions& options) {
  Planned planned(context.use([&](Context& c) {
    return detail::plan_fft(c, field, types_of(dtype, mode_dtype), options);
  }));
  return new Transform(context, std::move(planned), field, dtype, mode_dtype,
                       !options.preserve_input);
}

FftOptions options(const AxisList<int>& axes, const AxisList<Basis>& bases, const Extents& modes,
                   std::optional<int> real_axis, int scaling, bool transposed,
                   std::optional<int> whole_axis, const std::optional<Layout>& spectrum,
                   const LayoutOptions& storage, bool preserve_input, bool reproducible,
                   int strategy, const std::optional<Workspace>& workspace, int fields) {
  return {.axes = axes,
          .bases = bases,
          .modes = modes,
          .real_axis = real_axis,
          .scaling = static_cast<Scaling>(scaling),
          .transposed = transposed,
          .whole_axis = whole_axis,
          .spectrum = spectrum,
          .storage = storage,
          .preserve_input = preserve_input,
          .reproducible = reproducible,
          .strategy = static_cast<FftStrategy>(strategy),
          .workspace = workspace,
          .fields = fields};
}

Work work(int axis, const LayoutOptions& storage, const FftOptions& options,
          const std::string& dtype, const std::string& mode_dtype, bool in_place, bool own_memory,
          double weight) {
  const detail::FftTypes types = types_of(dtype, mode_dtype);
  return FftWork{axis,
                 storage,
                 options,
                 types.real_bytes,
                 types.is_field_complex,
                 types.is_spectrum_complex,
                 in_place,
                 own_memory,
                 weight};
}

}  // namespace

void bind_ffts(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  module.attr("automatic_axis") = automatic_axis;
  bind_opaque<FftOptions>(module, "FftOptions");
  module.def("fft_options", options, given, given, given, optional, given, given, optional,
             optional, given, given, given, given, optional, given);
  bind_multipliers(module);
  module.def("fft", plan);
  module.def("fft_work", work);

  nb::class_<Transform, Caller>(module, "Fft")
      .def("spectrum", [](const Transform& self) { return self.spectrum(); })
      .def("real_axis", [](const Transform& self) { return self.real_axis(); })
      .def(
          "wavenumbers",
          [](const Transform& self, int axis, std::optional<double> length, int nyquist) {
            return self.wavenumbers(axis, {length, static_cast<Nyquist>(nyquist)});
          },
          given, optional, given)
      .def("weights", [](const Transform& self, int axis) { return self.weights(axis); })
      .def("begin_convolution", &Transform::begin_convolution, optional)
      .def("plan_convolution", &Transform::plan_convolution)
      .def("add_multiplier", &Transform::add_multiplier, given, optional, optional, given, given)
      .def("plan_adjoints",
           [](Transform& self, Guarded& context) {
             context.use([&](Context&) { self.plan_adjoints(); });
           })
      .def("describe", [](const Transform& self) { return self.describe(); })
      .def("info", [](const Transform& self) {
        const FftInfo info = self.info();
        return nb::make_tuple(info.exchanges, info.fused_exchanges, info.sent_bytes,
                              info.workspace_bytes, info.staging_bytes);
      });
}

}  // namespace gridloom::python
