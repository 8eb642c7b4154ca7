#include "options.hpp"

#include "arguments.hpp"
#include "handles.hpp"

namespace gridloom::c {

static_assert(GRIDLOOM_MAX_AXES == max_axes);

ContextOptions convert(const char* name, const gridloom_context_options* options) {
  const auto given = read(name, options);
  return {.memory = to_enum("memory", given.memory, Memory::device),
          .transport = to_optional_enum("transport", given.transport, Transport::nccl),
          .sync = to_optional_enum("sync", given.sync, Sync::barrier),
          .ranks_per_node = to_optional(given.ranks_per_node),
          .timeout = to_optional(given.timeout),
          .threads = to_optional(given.threads),
          .chunk_bytes = to_optional(given.chunk_bytes),
          .flush = to_optional_enum("flush", given.flush, Flush::never),
          .shared_keys = to_optional(given.shared_keys),
          .report = to_optional_switch(given.report),
          .mpi_buffers = to_optional_enum("mpi_buffers", given.mpi_buffers, MpiBuffers::in_place),
          .huge_pages = to_optional_switch(given.huge_pages)};
}

PencilOptions convert(const char* name, const gridloom_pencil_options* options, int axes) {
  const auto given = read(name, options);
  return {.ranks = to_list(given.ranks, axes - 1),
          .rank_order = to_enum("rank_order", given.rank_order, RankOrder::column_major)};
}

LayoutOptions convert(const char* name, const gridloom_layout_options* options, int axes) {
  const auto given = read(name, options);
  return {.order = to_list(given.order, axes),
          .halo = to_list(given.halo, axes),
          .padding = to_list(given.padding, axes)};
}

TransposeOptions convert(const char* name, const gridloom_transpose_options* options) {
  const auto given = read(name, options);
  return {.symmetric_only = given.symmetric_only != 0,
          .workspace = optional_object_of("workspace", given.workspace),
          .fields = given.fields != 0 ? given.fields : 1};
}

HaloOptions convert(const char* name, const gridloom_halo_options* options, int axes) {
  const auto given = read(name, options);
  AxisList<Side> sides;
  for (int a = 0; a < axes; ++a) sides.push_back(to_enum("sides", given.sides[a], Side::high));
  return {.periodic = std::span(given.periodic, axes),
          .axes = unskipped(given.skip, axes),
          .sides = sides,
          .faces_only = given.faces_only != 0,
          .span_ghosts = given.span_ghosts != 0,
          .symmetric_only = given.symmetric_only != 0,
          .workspace = optional_object_of("workspace", given.workspace),
          .fields = given.fields != 0 ? given.fields : 1};
}

}  // namespace gridloom::c
