// The module gridloom._core, with its errors, contexts, layouts and tuning.
#include <array>

#include <gridloom/tune.hpp>

#include "common.hpp"
#include "form.hpp"
#include "staged.hpp"

namespace gridloom::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    if (PyErr_Occurred() != nullptr) return;  // What interrupted the call takes its place.
    // A message may quote a path, which need not be UTF-8.
    const nb::object raised =
        nb::module_::import_("gridloom._errors")
            .attr("from_library")(static_cast<int>(error.kind()), nb::bytes(error.what()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

nb::bytes mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return nb::bytes(text.data());
}

// A communicator comes as its Fortran handle, which is an integer in every MPI.
void bind_contexts(nb::module_& module) {
  module.def("mpi_library", mpi_library);
  bind_opaque<Error>(module, "Refusal");
  module.def("refusal", [](int kind, const std::string& why) {
    return Error(static_cast<ErrorKind>(kind), why);
  });
  module.def("refuse_on", [](MPI_Fint comm, const std::string& subject, const Error& refusal) {
    without_gil([&] { detail::refuse_on(MPI_Comm_f2c(comm), subject, refusal); });
  });
  module.def("require_whole_job", [] { detail::require_whole_job(MPI_COMM_WORLD); });

  module.def("context", [](MPI_Fint comm, const ContextOptions& options) {
    return without_gil([&] { return Guarded(Context(MPI_Comm_f2c(comm), options)); });
  });
  nb::class_<Guarded>(module, "Context")
      .def("gpu", &Guarded::gpu)
      .def("settings", &Guarded::options)
      .def("workspace_bytes",
           [](Guarded& self) { return self.use([](Context& c) { return c.workspace_bytes(); }); })
      .def("progress", [](Guarded& self) { self.use([](Context& c) { c.progress(); }); })
      .def("close", [](Guarded& self) { self.use([](Context& c) { c.close(); }); })
      .def("synchronize",
           [](Guarded& self, std::uintptr_t stream) {
             self.use([&](Context& c) { c.synchronize(stream_at(stream)); });
           })
      .def("await_started",
           [](Guarded& self, std::uintptr_t stream) {
             self.use([&](Context& c) { detail::await_started(c, stream_at(stream)); });
           })
      .def("order_streams",
           [](Guarded& self, std::uintptr_t earlier, std::uintptr_t later) {
             self.use([&](Context& c) {
               detail::order_streams(c, stream_at(earlier), stream_at(later));
             });
           })
      .def(
          "agree",
          [](Guarded& self, const std::string& subject, const std::optional<Error>& refusal,
             const std::string& dtype) {
            self.use([&](Context& c) { detail::agree(c, subject, refusal, dtype); });
          },
          nb::arg(), nb::arg().none(), nb::arg());

  nb::class_<Workspace>(module, "Workspace").def("bytes", &Workspace::bytes);
  module.def("workspace",
             [](Guarded& context) { return context.use([](Context& c) { return Workspace(c); }); });
}

/// Each axis has an index, or a range's start, end and step.
Layout section_of(const Layout& layout, const std::vector<Extents>& numbers) {
  AxisList<Indices> indices;
  for (const Extents& n : numbers) {
    indices.push_back(n.size() == 1 ? Indices(n[0]) : Indices(n[0], n[1], n[2]));
  }
  return layout.section(indices);
}

nb::tuple corners_of(const Box& box) { return nb::make_tuple(box.lo, box.hi); }

/// The inner box, and then the rim.
nb::list split_of(const Layout& layout, const Extents& width) {
  const auto [inner, rim] = layout.split(width);
  nb::list boxes;
  boxes.append(corners_of(inner));
  for (const Box& box : rim) boxes.append(corners_of(box));
  return boxes;
}

/// `all_gather` returns a list of bytes. What it raises passes through the library.
Bootstrap make_bootstrap(int rank, int size, const nb::callable& all_gather, bool one_host) {
  const auto call = [all_gather](const std::string& mine) {
    const nb::gil_scoped_acquire acquired;
    const nb::object gathered = all_gather(nb::bytes(mine.data(), mine.size()));
    std::vector<std::string> everyone;
    for (const nb::handle item : gathered) {
      const auto theirs = nb::cast<nb::bytes>(item);
      everyone.emplace_back(theirs.c_str(), theirs.size());
    }
    return everyone;
  };
  return {rank, size, call, one_host};
}

void bind_bootstrap(nb::module_& module) {
  module.def("bootstrap", make_bootstrap);
  nb::class_<Bootstrap>(module, "Bootstrap")
      .def("context",
           [](const Bootstrap& self, const ContextOptions& options) {
             return without_gil([&] { return Guarded(Context(self, options)); });
           })
      .def("refuse", [](const Bootstrap& self, const Error& refusal) {
        without_gil([&] { detail::refuse_on(self, refusal); });
      });
}

void bind_layouts(nb::module_& module) {
  nb::class_<LayoutOptions>(module, "Storage").def(nb::init<Order, Extents, Extents>());

  nb::class_<Layout>(module, "Layout")
      .def("replace", &Layout::with)
      .def("describe", &Layout::describe)
      .def("box", [](const Layout& self, int rank) { return corners_of(self.box(rank)); })
      .def("resized",
           [](const Layout& self, const Extents& extents) { return self.resized(extents); })
      .def("section", section_of)
      .def("split", split_of)
      .def("local",
           [](const Layout& self, const Extents& lo, const Extents& hi, const Extents& shift) {
             return corners_of(self.local({lo, hi}, shift));
           })
      .def("comm",
           [](const Layout& self, Guarded& context, const AxisList<int>& axes) {
             return context.use([&](Context& c) { return MPI_Comm_c2f(self.comm(c, axes)); });
           })
      .def("root",
           [](const Layout& self) {
             return nb::make_tuple(self.root_axes(), self.root_axis_count());
           })
      .def("shares_decomposition", &Layout::shares_decomposition)
      .def("storage",
           [](const Layout& self) {
             return nb::make_tuple(self.extents(), self.order(), self.halo(), self.padding());
           })
      .def("memory", [](const Layout& self) {
        return nb::make_tuple(local_shape(self), self.strides(), self.size());
      });
  module.def("bricks", [](Guarded& context, const Extents& extents, const Extents& lo,
                          const Extents& hi, const LayoutOptions& storage) {
    return context.use([&](Context& c) { return Layout(c, extents, {lo, hi}, storage); });
  });

  bind_opaque<PencilOptions>(module, "Grid");
  module.def("grid", [](const AxisList<int>& ranks, int rank_order) {
    return PencilOptions{ranks, static_cast<RankOrder>(rank_order)};
  });
  nb::class_<Pencils>(module, "Pencils")
      .def("along", &Pencils::along)
      .def("ranks", &Pencils::ranks);
  module.def("pencils", [](Guarded& context, const Extents& extents, const PencilOptions& grid) {
    return context.use([&](Context& c) { return Pencils(c, extents, grid); });
  });

  nb::class_<Slabs>(module, "Slabs").def("across", &Slabs::across);
  module.def("slabs", [](Guarded& context, const Extents& extents) {
    return context.use([&](Context& c) { return Slabs(c, extents); });
  });
}

nb::tuple to_tuple(const Candidate& one) {
  return nb::make_tuple(one.ranks, static_cast<int>(one.protocol.transport),
                        static_cast<int>(one.protocol.sync), one.chunk_bytes,
                        static_cast<int>(one.fft_strategy), static_cast<int>(one.outcome),
                        one.seconds, one.spread, one.failure);
}

/// What `progress` raises ends the tuning, as an interrupt does.
nb::tuple tune_for_python(MPI_Fint comm, const Extents& extents, const std::vector<Work>& work,
                          TuneOptions options, const nb::callable& progress) {
  options.progress = [&](const Candidate& one) {
    const nb::gil_scoped_acquire acquired;
    try {
      if (PyErr_Occurred() == nullptr) progress(to_tuple(one));
    } catch (nb::python_error& raised) {
      raised.restore();
    }
    if (PyErr_Occurred() != nullptr) throw Error(ErrorKind::invalid_state, "it was interrupted");
  };
  const Tuning tuning =
      without_gil([&] { return tune(MPI_Comm_f2c(comm), extents, work, options); });
  nb::list candidates;
  for (const Candidate& one : tuning.candidates) candidates.append(to_tuple(one));
  return nb::make_tuple(tuning.context, tuning.pencils.ranks, static_cast<int>(tuning.fft_strategy),
                        candidates, tuning.from_file);
}

void bind_tuning(nb::module_& module) {
  bind_opaque<Work>(module, "Work");
  module.def("transpose_work", [](int from, int to, const LayoutOptions& from_storage,
                                  const LayoutOptions& to_storage, const std::string& dtype,
                                  int fields, bool in_place, bool own_memory, double weight) {
    return Work(TransposeWork{from, to, from_storage, to_storage,
                              dlpack::bytes_of(dlpack::find_type(dtype).type), fields, in_place,
                              own_memory, weight});
  });
  module.def("halo_work", [](int axis, const LayoutOptions& storage, const HaloOptions& options,
                             const std::string& dtype, bool own_memory, double weight) {
    return Work(HaloWork{axis, storage, options, dlpack::bytes_of(dlpack::find_type(dtype).type),
                         own_memory, weight});
  });

  nb::class_<TuneOptions>(module, "Search")
      .def("keep_in", [](TuneOptions& self, const nb::bytes& path) { self.file = path.c_str(); });
  module.def("search", [](const ContextOptions& context, const PencilOptions& pencils,
                          const std::vector<AxisList<int>>& grids,
                          const std::vector<AxisList<int>>& protocols, int warmups, int trials,
                          double drop_ratio, bool exhaustive, bool retune) {
    TuneOptions options{.context = context,
                        .pencils = pencils,
                        .grids = grids,
                        .warmups = warmups,
                        .trials = trials,
                        .drop_ratio = drop_ratio,
                        .exhaustive = exhaustive,
                        .retune = retune};
    for (const AxisList<int>& pair : protocols) {
      options.protocols.push_back({static_cast<Transport>(pair[0]), static_cast<Sync>(pair[1])});
    }
    return options;
  });
  module.def("tune", tune_for_python);
}

}  // namespace
}  // namespace gridloom::python

NB_MODULE(_core, module) {
  using namespace gridloom::python;
  nb::set_leak_warnings(false);  // Frameworks keep arrays past the interpreter's end.
  nb::register_exception_translator(translate);
  gridloom::detail::set_interrupt_check(is_interrupted);
  module.attr("version") = gridloom::version();
#ifdef OPEN_MPI
  module.attr("is_open_mpi") = true;
#else
  module.attr("is_open_mpi") = false;
#endif
  bind_options(module);
  bind_contexts(module);
  bind_bootstrap(module);
  bind_layouts(module);
  bind_arrays(module);
  bind_staged(module);
  bind_plans(module);
  bind_reductions(module);
  bind_tuning(module);
  bind_ffts(module);
}
