// The library's memory on its way out to a framework, and arrays on their way to and from files.
#include <nanobind/stl/pair.h>

#include <gridloom/checkpoint.hpp>
#include <gridloom/io.hpp>

#include "common.hpp"
#include "form.hpp"

namespace gridloom::python {
namespace {

/// A flat array in symmetric memory. Copies share it.
struct Block {
  std::shared_ptr<detail::Allocation> memory;
  dlpack::Type type;
  dlpack::Device device;
};

/// It holds no Python object, so a framework may free it on any thread, and after Python has ended.
struct Export {
  Block block;
  std::int64_t count = block.memory->count();
  std::int64_t stride = 1;
  dlpack::Managed managed{
      {block.memory->data(), block.device, 1, block.type, &count, &stride, 0},
      this,
      [](dlpack::Managed* self) { delete static_cast<Export*>(self->manager); }};
};

nb::object to_capsule(const Block& block) {
  // A consumer renames the capsule, and then calls the deleter itself.
  const auto free_if_unused = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor") == 0) return;
    auto* managed = static_cast<dlpack::Managed*>(PyCapsule_GetPointer(capsule, "dltensor"));
    managed->deleter(managed);
  };
  std::unique_ptr<Export> made(new Export{block});
  PyObject* capsule = PyCapsule_New(&made->managed, "dltensor", free_if_unused);
  if (capsule == nullptr) throw nb::python_error();
  static_cast<void>(made.release());
  return nb::steal(capsule);
}

Block allocate(Guarded& context, std::int64_t count, const std::string& dtype) {
  const dlpack::Type type = dlpack::find_type(dtype).type;
  const int gpu = context.gpu();
  const auto memory = context.use([&](Context& c) {
    return std::make_shared<detail::Allocation>(c, count, dlpack::bytes_of(type));
  });
  using dlpack::Device;
  return {memory, type,
          gpu < 0 ? Device{nb::device::cpu::value, 0}
                  : Device{nb::device::GRIDLOOM_DLPACK_GPU::value, gpu}};
}

/// An array that has been checked for `save` or `load`. It lives no longer than its capsule.
struct Filed {
  Filed(const Guarded& context, Layout boxes, nb::handle capsule, bool is_written)
      : layout(std::move(boxes)) {
    const std::string dtype = dlpack::name_of(Peek(capsule).tensor->dtype);
    type = static_cast<ElementType>(&dlpack::find_type(dtype) - dlpack::types.data());
    if (type > ElementType::complex128) {
      throw std::invalid_argument("a .npy file cannot hold dtype " + dtype);
    }
    try {
      memory = Form(layout, dtype, context.gpu()).admit(capsule, is_written);
    } catch (const std::invalid_argument& why) {
      throw std::invalid_argument((is_written ? "out " : "the array ") + std::string(why.what()));
    }
  }

  Layout layout;
  ElementType type;
  std::span<std::byte> memory;
};

void bind_files(nb::module_& module) {
  nb::class_<Filed>(module, "Filed")
      .def(nb::init<const Guarded&, Layout, nb::handle, bool>(), nb::keep_alive<1, 4>());
  module.attr("default_staging_bytes") = default_file_staging_bytes;

  module.def("inspect_file", [](Guarded& context, const nb::bytes& name) {
    const std::string path = name.c_str();
    const FileInfo info = context.use([&](Context& c) { return inspect_file(c, path); });
    return nb::make_tuple(info.extents, static_cast<int>(info.type), static_cast<int>(info.order));
  });

  bind_opaque<SaveOptions>(module, "SaveOptions");
  module.def("save_options", [](int order, std::int64_t staging_bytes) {
    SaveOptions options{.staging_bytes = staging_bytes};
    if (order >= 0) options.order = static_cast<FileOrder>(order);
    return options;
  });
  nb::class_<LoadOptions>(module, "LoadOptions")
      .def(nb::init<std::int64_t, std::optional<std::int64_t>, bool>(), nb::arg(), nb::arg().none(),
           nb::arg());

  module.def("save", [](Guarded& context, const nb::bytes& name, const Filed& array,
                        const SaveOptions& options, std::uintptr_t stream) {
    const std::string path = name.c_str();
    context.use([&](Context& c) {
      save(c, path, array.layout, array.type, array.memory.data(), array.memory.size(), options,
           stream_at(stream));
    });
  });
  module.def("load", [](Guarded& context, const nb::bytes& name, const Filed& array,
                        const LoadOptions& options, std::uintptr_t stream) {
    const std::string path = name.c_str();
    context.use([&](Context& c) {
      load(c, path, array.layout, array.type, array.memory.data(), array.memory.size(), options,
           stream_at(stream));
    });
  });
}

using NamedArrays = std::vector<std::pair<std::string, Filed>>;

std::vector<detail::NamedField> fields_of(const NamedArrays& arrays) {
  std::vector<detail::NamedField> fields;
  for (const auto& [name, array] : arrays) {
    fields.push_back({name, array.layout, array.type, {array.memory.data(), array.memory.size()}});
  }
  return fields;
}

void bind_checkpoints(nb::module_& module) {
  module.def("save_checkpoint", [](Guarded& context, const nb::bytes& name,
                                   const NamedArrays& arrays, const std::string& attrs,
                                   const SaveOptions& options, std::uintptr_t stream) {
    const std::string folder = name.c_str();
    context.use([&](Context& c) {
      detail::save_checkpoint(c, folder, fields_of(arrays), attrs, options, stream_at(stream));
    });
  });
  module.def(
      "load_checkpoint", [](Guarded& context, const nb::bytes& name, const NamedArrays& arrays,
                            const LoadOptions& options, std::uintptr_t stream) {
        const std::string folder = name.c_str();
        return context.use([&](Context& c) {
          return detail::load_checkpoint(c, folder, fields_of(arrays), options, stream_at(stream));
        });
      });
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::list names;
  for (const auto& [name, type] : dlpack::types) names.append(std::string(name));
  module.attr("dtypes") = nb::tuple(names);
  module.def("dtype_of",
             [](nb::handle capsule) { return dlpack::name_of(Peek(capsule).tensor->dtype); });
  module.def("relabel", [](nb::handle capsule, const std::string& dtype) {
    Peek(capsule).tensor->dtype = dlpack::find_type(dtype).type;
  });

  nb::class_<Form>(module, "Form")
      .def(nb::init<const Layout&, const std::string&, int>())
      .def("matches", &Form::matches)
      .def("is_usable", &Form::is_usable);

  nb::class_<Block>(module, "Block")
      .def("capsule", to_capsule)
      .def("address",
           [](const Block& self) { return reinterpret_cast<std::uintptr_t>(self.memory->data()); })
      .def("bytes",
           [](const Block& self) { return self.memory->count() * dlpack::bytes_of(self.type); });
  module.def("allocate", allocate);

  bind_files(module);
  bind_checkpoints(module);
}

}  // namespace gridloom::python
