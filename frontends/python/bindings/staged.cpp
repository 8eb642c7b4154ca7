#include "staged.hpp"

#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include <gridloom/gather.hpp>
#include <gridloom/migration.hpp>
#include <gridloom/xdmf.hpp>

#include "form.hpp"

namespace gridloom::python {
namespace {

/// The elements in a capsule, which must outlive this.
struct Elements {
  std::byte* data;
  std::size_t count;
  std::int64_t bytes_each;

  [[nodiscard]] detail::Field field() const { return {data, count}; }
  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(data), count};
  }
};

Elements field_memory(const Guarded& context, const Layout& layout, nb::handle capsule,
                      bool is_written) {
  const dlpack::Type type = Peek(capsule).tensor->dtype;
  try {
    const auto span = Form(layout, dlpack::name_of(type), context.gpu()).admit(capsule, is_written);
    return {span.data(), span.size(), dlpack::bytes_of(type)};
  } catch (const std::invalid_argument& why) {
    throw std::invalid_argument((is_written ? "out " : "the array ") + std::string(why.what()));
  }
}

/// For an array that has no gaps.
Elements dense_memory(nb::handle capsule) {
  const dlpack::Tensor& tensor = *Peek(capsule).tensor;
  return {static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
          std::accumulate(tensor.shape, tensor.shape + tensor.ndim, std::size_t{1},
                          std::multiplies<>()),
          dlpack::bytes_of(tensor.dtype)};
}

void bind_gather(nb::module_& module) {
  module.attr("default_gather_staging_bytes") = default_gather_staging_bytes;
  nb::class_<GatherOptions>(module, "GatherOptions")
      .def(
          "__init__",
          [](GatherOptions* self, std::optional<int> root, const Extents& lo, const Extents& hi,
             const Extents& step, const Order& order, std::int64_t staging_bytes) {
            new (self) GatherOptions{root, Box{lo, hi}, step, order, staging_bytes};
          },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  const auto bind = [&](const char* name, bool is_gather) {
    module.def(
        name,
        [is_gather](Guarded& context, const Layout& layout, const Elements& array,
                    const Elements* given, const GatherOptions& options, std::uintptr_t stream) {
          detail::Field whole = given != nullptr ? given->field() : detail::Field{};
          context.use([&](Context& c) {
            if (is_gather) {
              detail::gather_field(c, layout, array.bytes_each, array.field(),
                                   detail::existing(whole), options, stream_at(stream));
            } else {
              detail::scatter_field(
                  c, layout, array.bytes_each, whole, array.field(),
                  {options.root.value_or(0), options.order, options.staging_bytes},
                  stream_at(stream));
            }
          });
        },
        nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  };
  bind("gather", true);
  bind("scatter", false);
  module.def("announce_scatter", [](Guarded& context, const std::string& text, int root) {
    return context.use([&](Context& c) { return detail::announce_scatter(c, text, root); });
  });
}

void bind_migration(nb::module_& module) {
  module.attr("default_migration_staging_bytes") = MigrationOptions{}.staging_bytes;
  nb::class_<Migration>(module, "Migration")
      .def("rows",
           [](const Migration& self) {
             return nb::make_tuple(self.rows_before(), self.rows_after());
           })
      .def("move", [](const Migration& self, Guarded& context, bool is_forward, const Elements& in,
                      const Elements& out, std::int64_t row_elements, std::uintptr_t stream) {
        const std::size_t before = self.rows_before();
        const std::size_t after = self.rows_after();
        const std::int64_t row_bytes = row_elements * in.bytes_each;
        context.use([&](Context&) {
          if (is_forward) {
            self.forward_rows({in.data, before}, {out.data, after}, row_bytes, stream_at(stream));
          } else {
            self.back_rows({in.data, after}, {out.data, before}, row_bytes, stream_at(stream));
          }
        });
      });
  module.def("migration", [](Guarded& context, const Elements& ranks, std::int64_t staging_bytes) {
    return context.use(
        [&](Context& c) { return Migration(c, ranks.as<const int>(), {staging_bytes}); });
  });
  module.def("owners_of", [](const Layout& layout, const Elements& cells, const Elements& ranks) {
    without_gil([&] {
      std::ranges::copy(layout.owners_of(cells.as<const std::int64_t>()), ranks.as<int>().begin());
    });
  });
}

using NamedFile = std::tuple<nb::bytes, nb::bytes, Coordinates>;

void write_xdmf(Guarded& context, const nb::bytes& name, const std::vector<NamedFile>& files,
                const std::vector<double>& spacing, const std::vector<double>& origin,
                const Coordinates& coordinates, std::optional<double> time) {
  const std::string path = name.c_str();
  std::vector<XdmfField> fields;
  fields.reserve(files.size());
  for (const auto& [field, file, own] : files) {
    fields.push_back({{field.c_str(), field.size()}, file.c_str(), own});
  }
  context.use([&](Context& c) {
    save_xdmf(c, path, fields, {spacing, origin, coordinates, time});
  });
}

}  // namespace

void bind_staged(nb::module_& module) {
  bind_opaque<Elements>(module, "Memory");
  module.def("field_memory", field_memory, nb::keep_alive<0, 3>());
  module.def("dense_memory", dense_memory, nb::keep_alive<0, 1>());
  bind_gather(module);
  bind_migration(module);
  module.def("save_xdmf", write_xdmf, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none());
}

}  // namespace gridloom::python
