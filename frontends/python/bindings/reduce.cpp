// Reductions, with their element type given at run time.
#include <gridloom/reduce.hpp>

#include "caller.hpp"

namespace gridloom::python {
namespace {

class Reducer final : public Caller {
 public:
  Reducer(Guarded& context, const Layout& layout, const std::string& dtype,
          detail::UntypedReduce plan)
      : Caller(context, {layout, dtype, context.gpu()}, {plan.result(), dtype, context.gpu()},
               false),
        plan_(std::move(plan)) {}

  [[nodiscard]] Layout result() const { return plan_.result(); }

 private:
  void enter(Way /*way*/, detail::Fields in, detail::Fields out, Stream stream) override {
    for (std::size_t f = 0; f < in.size(); ++f) plan_.run_field(in[f], out[f], stream);
  }

  /// No call is ever only started.
  void leave(Stream /*stream*/) override {}

  void fail(Way /*way*/, std::size_t /*fields*/, const Error& refusal, Stream stream) override {
    plan_.refuse_call(refusal, stream);
  }

  detail::UntypedReduce plan_;
};

}  // namespace

void bind_reductions(nb::module_& module) {
  nb::class_<Reducer, Caller>(module, "Reducer").def("result", &Reducer::result);
  module.def("reducer", [](Guarded& context, const Layout& layout, const std::string& dtype, int op,
                           const AxisList<int>& axes) {
    const auto type = static_cast<ElementType>(&dlpack::find_type(dtype) - dlpack::types.data());
    return new Reducer(context, layout, dtype, context.use([&](Context& c) {
      return detail::UntypedReduce(c, layout, type, static_cast<ReduceOp>(op), {axes});
    }));
  });
  module.def("check_input", [](const Form& form, nb::handle capsule) {
    try {
      static_cast<void>(form.admit(capsule, false));
    } catch (const std::invalid_argument& why) {
      throw std::invalid_argument("the array " + std::string(why.what()));
    }
  });
}

}  // namespace gridloom::python
