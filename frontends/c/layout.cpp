#include "arguments.hpp"
#include "handles.hpp"
#include "options.hpp"

using namespace gridloom;
using namespace gridloom::c;

struct gridloom_pencils {
  using Object = Pencils;
};

namespace {

template <class T>
void copy_list(const AxisList<T>& list, T* to) {
  std::copy(list.begin(), list.end(), to);
}

}  // namespace

gridloom_status gridloom_pencils_create(const gridloom_context* context, int axes,
                                        const int64_t* extents,
                                        const gridloom_pencil_options* options,
                                        gridloom_pencils** pencils) {
  Extents global;
  PencilOptions grid;
  const auto check = [&] {
    prepare("pencils", pencils);
    global = to_extents("extents", extents, axes);
    grid = convert("options", options, axes);
  };
  return collective(__func__, context, check,
                    [&] { create(pencils, Pencils(object_of("context", context), global, grid)); });
}

gridloom_status gridloom_pencils_get_ranks(const gridloom_pencils* pencils, int* ranks) {
  return local(__func__, [&] {
    copy_list(object_of("pencils", pencils).ranks(), &required("ranks", ranks));
  });
}

void gridloom_pencils_destroy(gridloom_pencils* pencils) { destroy(pencils); }

gridloom_status gridloom_layout_along(const gridloom_pencils* pencils, int axis,
                                      const gridloom_layout_options* options,
                                      gridloom_layout** layout) {
  return local(__func__, [&] {
    prepare("layout", layout);
    const Pencils& grid = object_of("pencils", pencils);
    const LayoutOptions storage = convert("options", options, grid.extents().size());
    create(layout, grid.along(axis, storage));
  });
}

gridloom_status gridloom_layout_across(const gridloom_context* context, int axes,
                                       const int64_t* extents, int axis,
                                       const gridloom_layout_options* options,
                                       gridloom_layout** layout) {
  Extents global;
  LayoutOptions storage;
  const auto check = [&] {
    prepare("layout", layout);
    global = to_extents("extents", extents, axes);
    storage = convert("options", options, axes);
  };
  const char* const call = __func__;
  return collective(call, context, check, [&] {
    const Slabs slabs(object_of("context", context), global);
    std::optional<Layout> slab;
    agree(call, context, problem_of([&] { slab = slabs.across(axis, storage); }));
    create(layout, slab.value());
  });
}

gridloom_status gridloom_layout_from_box(const gridloom_context* context, int axes,
                                         const int64_t* extents, const int64_t* lo,
                                         const int64_t* hi, const gridloom_layout_options* options,
                                         gridloom_layout** layout) {
  Extents global;
  Box box;
  LayoutOptions storage;
  const auto check = [&] {
    prepare("layout", layout);
    global = to_extents("extents", extents, axes);
    box = {to_extents("lo", lo, axes), to_extents("hi", hi, axes)};
    storage = convert("options", options, axes);
  };
  return collective(__func__, context, check, [&] {
    create(layout, Layout(object_of("context", context), global, box, storage));
  });
}

gridloom_status gridloom_layout_like(const gridloom_layout* other,
                                     const gridloom_layout_options* options,
                                     gridloom_layout** layout) {
  return local(__func__, [&] {
    prepare("layout", layout);
    const Layout& model = object_of("other", other);
    create(layout, model.with(convert("options", options, model.axes())));
  });
}

gridloom_status gridloom_layout_resized(const gridloom_layout* other, const int64_t* extents,
                                        gridloom_layout** layout) {
  return local(__func__, [&] {
    prepare("layout", layout);
    const Layout& model = object_of("other", other);
    create(layout, model.resized(to_extents("extents", extents, model.axes())));
  });
}

gridloom_status gridloom_layout_get_info(const gridloom_layout* layout,
                                         gridloom_layout_info* info) {
  return local(__func__, [&] {
    const Layout& it = object_of("layout", layout);
    gridloom_layout_info facts{};
    facts.axes = it.axes();
    copy_list(it.order(), facts.order);
    copy_list(it.extents(), facts.extents);
    copy_list(it.box().lo, facts.lo);
    copy_list(it.box().hi, facts.hi);
    copy_list(it.halo(), facts.halo);
    copy_list(it.padding(), facts.padding);
    copy_list(it.strides(), facts.strides);
    facts.origin = it.origin();
    facts.count = it.size();
    write("info", info, facts);
  });
}

gridloom_status gridloom_layout_get_box(const gridloom_layout* layout, int rank, int64_t* lo,
                                        int64_t* hi) {
  return local(__func__, [&] {
    const Box box = object_of("layout", layout).box(rank);
    copy_list(box.lo, &required("lo", lo));
    copy_list(box.hi, &required("hi", hi));
  });
}

void gridloom_layout_destroy(gridloom_layout* layout) { destroy(layout); }
