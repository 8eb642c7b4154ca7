#include <array>
#include <string>
#include <utility>
#include <vector>

#include <gridloom/front_end.hpp>

#include "field_lists.hpp"
#include "handles.hpp"
#include "options.hpp"

using namespace gridloom;
using namespace gridloom::c;

namespace {

enum class Kind { transpose, halo, mixed_halo };
enum class Step { run, start };

struct Exchange : detail::UntypedPlan {
  Exchange(detail::UntypedPlan plan, Kind its_kind)
      : UntypedPlan(std::move(plan)), kind(its_kind), description(describe()) {}

  const Kind kind;
  const std::string description;
  FieldLists lists;
};

}  // namespace

struct gridloom_plan {
  using Object = Exchange;
};

namespace {

gridloom_status exchange_fields(const char* call, gridloom_plan* plan, Kind kind, Step step,
                                int fields, Buffers in, Buffers out, gridloom_stream handle) {
  return guarded(call, [&] {
    Exchange& it = object_of("plan", plan);
    const auto check = [&] {
      constexpr std::array names{"transpose", "halo exchange", "halo exchange of unlike fields"};
      if (it.kind != kind) refuse("plan is a {}", names[static_cast<std::size_t>(it.kind)]);
      if (kind == Kind::mixed_halo) required("counts", in.counts);
    };
    const Stream stream = Stream::from_handle(handle);
    it.lists.take(fields, in, out, check, [&](std::size_t count, const Error& reason) {
      detail::refuse_call(it, count, reason, stream);
    });
    const detail::Fields from = it.lists.in();
    const detail::Fields to = it.lists.out();
    step == Step::run ? it.run_fields(from, to, stream) : it.start_fields(from, to, stream);
  });
}

gridloom_status fill_ghosts(const char* call, gridloom_plan* plan, Step step, int fields,
                            void* const* data, std::int64_t count, gridloom_stream stream) {
  const Buffers both{"data", data, count};
  return exchange_fields(call, plan, Kind::halo, step, fields, both, both, stream);
}

/// What a halo exchange of unlike fields is planned from.
struct UnlikeFields {
  std::vector<Layout> layouts;
  std::vector<detail::Element> elements;
  HaloOptions options;
};

UnlikeFields to_unlike_fields(int fields, const gridloom_halo_field* list,
                              const gridloom_halo_options* options) {
  require_at_least("fields", fields, 1);
  const std::vector<gridloom_halo_field> given = read_list("list", list, fields);
  UnlikeFields it;
  Extents stored = object_of("a field's layout", given.front().layout).halo();
  for (const gridloom_halo_field& field : given) {
    const Layout& layout = it.layouts.emplace_back(object_of("a field's layout", field.layout));
    it.elements.push_back(to_element(field.type, field.element_bytes));
    for (int a = 0; a < std::min(stored.size(), layout.axes()); ++a) {
      stored[a] = std::max(stored[a], layout.halo()[a]);
    }
  }
  it.options = convert("options", options, stored);
  const Walls common = std::exchange(it.options.walls, {});
  for (const gridloom_halo_field& field : given) {
    it.options.walls_by_layout.push_back(to_walls(field.walls, stored.size(), common));
  }
  return it;
}

}  // namespace

gridloom_status gridloom_transpose_create(const gridloom_context* context,
                                          const gridloom_layout* from, const gridloom_layout* to,
                                          int64_t element_bytes,
                                          const gridloom_transpose_options* options,
                                          gridloom_plan** plan) {
  TransposeOptions settings;
  const auto check = [&] {
    prepare("plan", plan);
    object_of("from", from);
    object_of("to", to);
    require_at_least("element_bytes", element_bytes, 1);
    settings = convert("options", options);
  };
  return collective(__func__, context, check, [&] {
    detail::UntypedPlan made(object_of("context", context), object_of("from", from),
                             object_of("to", to), element_bytes, settings);
    create(plan, std::move(made), Kind::transpose);
  });
}

gridloom_status gridloom_transpose_run(gridloom_plan* plan, const void* in, int64_t in_count,
                                       void* out, int64_t out_count, gridloom_stream stream) {
  return exchange_fields(__func__, plan, Kind::transpose, Step::run, 1, {"in", &in, in_count},
                         {"out", &out, out_count}, stream);
}

gridloom_status gridloom_transpose_run_fields(gridloom_plan* plan, int fields,
                                              const void* const* in, int64_t in_count,
                                              void* const* out, int64_t out_count,
                                              gridloom_stream stream) {
  return exchange_fields(__func__, plan, Kind::transpose, Step::run, fields, {"in", in, in_count},
                         {"out", out, out_count}, stream);
}

gridloom_status gridloom_transpose_start(gridloom_plan* plan, const void* in, int64_t in_count,
                                         void* out, int64_t out_count, gridloom_stream stream) {
  return exchange_fields(__func__, plan, Kind::transpose, Step::start, 1, {"in", &in, in_count},
                         {"out", &out, out_count}, stream);
}

gridloom_status gridloom_transpose_start_fields(gridloom_plan* plan, int fields,
                                                const void* const* in, int64_t in_count,
                                                void* const* out, int64_t out_count,
                                                gridloom_stream stream) {
  return exchange_fields(__func__, plan, Kind::transpose, Step::start, fields, {"in", in, in_count},
                         {"out", out, out_count}, stream);
}

gridloom_status gridloom_halo_create(const gridloom_context* context, const gridloom_layout* layout,
                                     int64_t element_bytes, const gridloom_halo_options* options,
                                     gridloom_plan** plan) {
  HaloOptions settings;
  detail::Element element = 0;
  const auto check = [&] {
    prepare("plan", plan);
    require_at_least("element_bytes", element_bytes, 1);
    element = to_element(read("options", options).type, element_bytes);
    settings = convert("options", options, object_of("layout", layout).halo());
  };
  return collective(__func__, context, check, [&] {
    detail::UntypedPlan made(object_of("context", context), object_of("layout", layout), element,
                             settings);
    create(plan, std::move(made), Kind::halo);
  });
}

gridloom_status gridloom_halo_run(gridloom_plan* plan, void* data, int64_t count,
                                  gridloom_stream stream) {
  return fill_ghosts(__func__, plan, Step::run, 1, &data, count, stream);
}

gridloom_status gridloom_halo_run_fields(gridloom_plan* plan, int fields, void* const* data,
                                         int64_t count, gridloom_stream stream) {
  return fill_ghosts(__func__, plan, Step::run, fields, data, count, stream);
}

gridloom_status gridloom_halo_start(gridloom_plan* plan, void* data, int64_t count,
                                    gridloom_stream stream) {
  return fill_ghosts(__func__, plan, Step::start, 1, &data, count, stream);
}

gridloom_status gridloom_halo_start_fields(gridloom_plan* plan, int fields, void* const* data,
                                           int64_t count, gridloom_stream stream) {
  return fill_ghosts(__func__, plan, Step::start, fields, data, count, stream);
}

gridloom_status gridloom_halo_sum_create(const gridloom_context* context,
                                         const gridloom_layout* layout, int type,
                                         const gridloom_halo_options* options,
                                         gridloom_plan** plan) {
  HaloOptions settings;
  detail::Element element = 0;
  const auto check = [&] {
    prepare("plan", plan);
    element = to_element(type, 0);
    settings = convert("options", options, object_of("layout", layout).halo());
  };
  return collective(__func__, context, check, [&] {
    auto made = detail::UntypedPlan::halo_sum(object_of("context", context),
                                              object_of("layout", layout), element, settings);
    create(plan, std::move(made), Kind::halo);
  });
}

gridloom_status gridloom_mixed_halo_create(const gridloom_context* context, int fields,
                                           const gridloom_halo_field* list,
                                           const gridloom_halo_options* options,
                                           gridloom_plan** plan) {
  UnlikeFields it;
  const auto check = [&] {
    prepare("plan", plan);
    it = to_unlike_fields(fields, list, options);
  };
  return collective(__func__, context, check, [&] {
    detail::UntypedPlan made(object_of("context", context), it.layouts, it.elements, it.options);
    create(plan, std::move(made), Kind::mixed_halo);
  });
}

gridloom_status gridloom_mixed_halo_run(gridloom_plan* plan, int fields, void* const* data,
                                        const int64_t* counts, gridloom_stream stream) {
  const Buffers both{"data", data, 0, counts};
  return exchange_fields(__func__, plan, Kind::mixed_halo, Step::run, fields, both, both, stream);
}

gridloom_status gridloom_mixed_halo_start(gridloom_plan* plan, int fields, void* const* data,
                                          const int64_t* counts, gridloom_stream stream) {
  const Buffers both{"data", data, 0, counts};
  return exchange_fields(__func__, plan, Kind::mixed_halo, Step::start, fields, both, both, stream);
}

gridloom_status gridloom_plan_finish(gridloom_plan* plan) {
  return local(__func__, [&] { object_of("plan", plan).finish(); });
}

gridloom_status gridloom_plan_finish_in(gridloom_plan* plan, gridloom_stream stream) {
  return local(__func__, [&] { object_of("plan", plan).finish(Stream::from_handle(stream)); });
}

gridloom_status gridloom_plan_get_info(const gridloom_plan* plan, gridloom_plan_info* info) {
  return local(__func__, [&] {
    const Exchange& it = object_of("plan", plan);
    const PlanInfo facts = it.info();
    write("info", info,
          {.size = 0,
           .direct_peers = facts.direct_peers,
           .network_peers = facts.network_peers,
           .fields_per_round = facts.fields_per_round,
           .unused = 0,
           .sent_bytes = facts.sent_bytes,
           .workspace_bytes = facts.workspace_bytes,
           .staging_bytes = facts.staging_bytes,
           .description = it.description.c_str()});
  });
}

void gridloom_plan_destroy(gridloom_plan* plan) { destroy(plan); }
