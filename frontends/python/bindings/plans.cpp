// Transposes and halo exchanges, with their element size given at run time.
#include "caller.hpp"

namespace gridloom::python {
namespace {

class Exchange final : public Caller, public Plan {
 public:
  /// `plan(context, element_bytes)` gives the plan's state.
  template <class Planner>
  Exchange(Guarded& context, const Layout& from, const Layout& to, const std::string& dtype,
           const Planner& plan)
      : Caller(context, {from, dtype, context.gpu()}, {to, dtype, context.gpu()}, false),
        Plan(context.use([&](Context& c) {
          return plan(c, dlpack::bytes_of(dlpack::find_type(dtype).type));
        })) {}

 private:
  void enter(Way way, detail::Fields in, detail::Fields out, Stream stream) override {
    is_started(way) ? start_fields(in, out, stream) : run_fields(in, out, stream);
  }

  void leave(Stream stream) override { finish(stream); }

  void fail(Way /*way*/, std::size_t fields, const Error& refusal, Stream stream) override {
    detail::refuse_call(*this, fields, refusal, stream);
  }
};

}  // namespace

void bind_plans(nb::module_& module) {
  bind_opaque<Caller::Call>(module, "Call");
  nb::class_<Caller>(module, "Caller")
      .def("admit",
           [](const Caller& self, int way, const nb::list& in, const nb::list& out) {
             return self.admit(static_cast<Caller::Way>(way), in, out);
           })
      .def("run", &Caller::run)
      .def("finish", &Caller::finish_in)
      .def("refuse", [](Caller& self, int way, std::size_t fields, const Error& refusal,
                        std::uintptr_t stream) {
        self.refuse(static_cast<Caller::Way>(way), fields, refusal, stream);
      });

  nb::class_<Exchange, Caller>(module, "Exchange")
      .def("describe", [](const Exchange& self) { return self.describe(); })
      .def("info", [](const Exchange& self) {
        const PlanInfo info = self.info();
        return nb::make_tuple(info.direct_peers, info.network_peers, info.fields_per_round,
                              info.sent_bytes, info.workspace_bytes, info.staging_bytes);
      });

  const auto given = nb::arg();
  nb::class_<TransposeOptions>(module, "TransposeOptions")
      .def(nb::init<bool, std::optional<Workspace>, int>(), given, nb::arg().none(), given);
  module.def("transpose", [](Guarded& context, const Layout& from, const Layout& to,
                             const std::string& dtype, const TransposeOptions& options) {
    return new Exchange(context, from, to, dtype, [&](Context& c, std::int64_t bytes) {
      return detail::plan_transpose(c, from, to, bytes, options);
    });
  });

  bind_opaque<HaloOptions>(module, "HaloOptions");
  module.def("halo_options", [](const AxisList<bool>& periodic, const AxisList<int>& axes,
                                const AxisList<Side>& sides, bool faces_only, bool span_ghosts,
                                const TransposeOptions& common) {
    return HaloOptions{periodic,         axes,         sides,
                       faces_only,       span_ghosts,  common.symmetric_only,
                       common.workspace, common.fields};
  });
  module.def("halo", [](Guarded& context, const Layout& layout, const std::string& dtype,
                        const HaloOptions& options) {
    return new Exchange(context, layout, layout, dtype, [&](Context& c, std::int64_t bytes) {
      return detail::plan_halo(c, layout, bytes, options);
    });
  });
}

}  // namespace gridloom::python
