// A context's options, and the library's parsers for values that come as text.
#include <nanobind/stl/string_view.h>

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include <gridloom/parse.hpp>

#include "common.hpp"

namespace gridloom::python {
namespace {

/// In the order of Python's `Settings`.
nb::tuple values_of(const ContextOptions& given) {
  const auto number = [](auto choice) {
    return choice ? std::optional(static_cast<int>(*choice)) : std::nullopt;
  };
  return nb::make_tuple(static_cast<int>(given.memory), number(given.transport), number(given.sync),
                        given.ranks_per_node, given.timeout, given.threads, given.chunk_bytes,
                        number(given.flush), given.shared_keys, given.report,
                        number(given.mpi_buffers), given.huge_pages);
}

}  // namespace

void bind_options(nb::module_& module) {
  nb::class_<ContextOptions>(module, "Settings")
      .def(nb::init<>())
      .def("set", &detail::set_option)
      .def("values", values_of);

  using Text = std::string_view;
  using Limits = std::numeric_limits<std::int64_t>;
  module.def("parse_integer", [](Text name, Text text) {
    return detail::parse_integer(name, text, {-Limits::max(), Limits::max()});
  });
  module.def("parse_bytes", [](Text name, Text text) {
    return detail::parse_bytes(name, text, {.most = Limits::max()});
  });
  module.def("parse_shape", &detail::parse_shape);
  module.def("parse_choice", [](Text name, Text text, const std::vector<Text>& choices) {
    return detail::parse_choice(name, text, choices);
  });
}

}  // namespace gridloom::python
