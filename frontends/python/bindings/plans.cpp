// Transposes and halo exchanges, with their element size given at run time.
#include <algorithm>
#include <iterator>

#include "caller.hpp"

namespace gridloom::python {
namespace {

detail::Element element_named(const std::string& dtype) {
  using dlpack::Code;
  const dlpack::Type type = dlpack::find_type(dtype).type;
  const auto code = static_cast<Code>(type.code);
  const std::int64_t bytes = dlpack::bytes_of(type);
  const auto part_bytes = static_cast<int>(dlpack::is_complex(type) ? bytes / 2 : bytes);
  if (code == Code::Int || code == Code::UInt) return {bytes, detail::Element::integer, part_bytes};
  return {bytes, part_bytes >= 4 ? detail::Element::floating : detail::Element::opaque, part_bytes};
}

/// Python gives the low and the high rule of each axis.
using Rules = std::vector<AxisList<Wall>>;

Walls walls_from(const Rules& rules) {
  Walls walls;
  for (const AxisList<Wall>& pair : rules) walls.push_back({pair[0], pair[1]});
  return walls;
}

class Exchange : public Caller, public Plan {
 public:
  /// `plan(context, element)` gives the plan's state.
  template <class Planner>
  Exchange(Guarded& context, const Layout& from, const Layout& to, const std::string& dtype,
           const Planner& plan)
      : Caller(context, {from, dtype, context.gpu()}, {to, dtype, context.gpu()}, false),
        Plan(context.use([&](Context& c) { return plan(c, element_named(dtype)); })) {}

 private:
  void enter(Way way, detail::Fields in, detail::Fields out, Stream stream) override {
    is_started(way) ? start_fields(in, out, stream) : run_fields(in, out, stream);
  }

  void leave(Stream stream) override { finish(stream); }

  void fail(Way /*way*/, std::size_t fields, const Error& refusal, Stream stream) override {
    detail::refuse_call(*this, fields, refusal, stream);
  }
};

/// A halo exchange whose fields each have a form of their own.
class UnlikeHalo final : public Exchange {
 public:
  UnlikeHalo(Guarded& context, const std::vector<Layout>& layouts,
             const std::vector<std::string>& dtypes, const HaloOptions& options)
      : Exchange(context, layouts.at(0), layouts.at(0), dtypes.at(0),
                 [&](Context& c, detail::Element /*first*/) {
                   std::vector<detail::Element> elements;
                   std::ranges::transform(dtypes, std::back_inserter(elements), element_named);
                   return detail::plan_halo(c, layouts, elements, options);
                 }) {
    for (std::size_t f = 0; f < layouts.size(); ++f) {
      forms_.emplace_back(layouts[f], dtypes[f], context.gpu());
    }
  }

  /// Takes the place of `admit`. The Python layer has counted the fields.
  [[nodiscard]] Call admit_each(Way way, const nb::list& fields) const {
    Spans spans;
    try {
      for (const Form& form : forms_) spans.push_back(form.admit(fields[spans.size()], true));
    } catch (const std::invalid_argument& why) {
      throw std::invalid_argument("the field[" + std::to_string(spans.size()) + "] " + why.what());
    }
    return {way, spans, spans, fields, fields};
  }

 private:
  std::vector<Form> forms_;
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

  nb::class_<UnlikeHalo, Exchange>(module, "UnlikeHalo")
      .def(nb::init<Guarded&, const std::vector<Layout>&, const std::vector<std::string>&,
                    const HaloOptions&>())
      .def("admit",
           [](const UnlikeHalo& self, int way, const nb::list& fields, const nb::list& /*same*/) {
             return self.admit_each(static_cast<Caller::Way>(way), fields);
           });

  const auto given = nb::arg();
  nb::class_<TransposeOptions>(module, "TransposeOptions")
      .def(nb::init<bool, std::optional<Workspace>, int>(), given, nb::arg().none(), given);
  module.def("transpose", [](Guarded& context, const Layout& from, const Layout& to,
                             const std::string& dtype, const TransposeOptions& options) {
    return new Exchange(context, from, to, dtype, [&](Context& c, detail::Element element) {
      return detail::plan_transpose(c, from, to, element.bytes, options);
    });
  });

  bind_opaque<HaloOptions>(module, "HaloOptions");
  module.def("halo_options", [](const AxisList<bool>& periodic, const AxisList<int>& axes,
                                const AxisList<Side>& sides, bool faces_only, bool span_ghosts,
                                const TransposeOptions& common, const Extents& width,
                                const Rules& walls, const std::vector<Rules>& walls_by_layout) {
    HaloOptions options{periodic,         axes,          sides,
                        faces_only,       span_ghosts,   common.symmetric_only,
                        common.workspace, common.fields, width,
                        walls_from(walls)};
    std::ranges::transform(walls_by_layout, std::back_inserter(options.walls_by_layout),
                           walls_from);
    return options;
  });
  module.def("halo", [](Guarded& context, const Layout& layout, const std::string& dtype,
                        const HaloOptions& options) {
    return new Exchange(context, layout, layout, dtype, [&](Context& c, detail::Element element) {
      return detail::plan_halo(c, layout, element, options);
    });
  });
  module.def("halo_sum", [](Guarded& context, const Layout& layout, const std::string& dtype,
                            const HaloOptions& options) {
    return new Exchange(context, layout, layout, dtype, [&](Context& c, detail::Element element) {
      return detail::plan_halo_sum(c, layout, element, options);
    });
  });
}

}  // namespace gridloom::python
