#include "options.hpp"

#include <array>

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

HaloOptions convert(const char* name, const gridloom_halo_options* options, const Extents& stored) {
  const auto given = read(name, options);
  const int axes = stored.size();
  AxisList<Side> sides;
  for (int a = 0; a < axes; ++a) sides.push_back(to_enum("sides", given.sides[a], Side::high));
  Extents width = to_list(given.width, axes);
  for (int a = 0; a < width.size(); ++a) width[a] = to_optional(width[a]).value_or(stored[a]);
  return {.periodic = std::span(given.periodic, axes),
          .axes = unskipped(given.skip, axes),
          .sides = sides,
          .faces_only = given.faces_only != 0,
          .span_ghosts = given.span_ghosts != 0,
          .symmetric_only = given.symmetric_only != 0,
          .workspace = optional_object_of("workspace", given.workspace),
          .fields = given.fields != 0 ? given.fields : 1,
          .width = width,
          .walls = to_walls(given.walls, axes)};
}

Walls to_walls(const int (*rules)[2], int axes, const Walls& others) {
  Walls walls = others.empty() ? Walls::filled(axes, {}) : others;
  for (int a = 0; a < axes; ++a) {
    if (rules[a][0] != 0) walls[a].low = to_enum("walls", rules[a][0], Wall::antireflect);
    if (rules[a][1] != 0) walls[a].high = to_enum("walls", rules[a][1], Wall::antireflect);
  }
  return walls == Walls::filled(axes, {}) ? Walls() : walls;
}

FileOptions convert(const char* name, const gridloom_file_options* options) {
  const auto given = read(name, options);
  const std::int64_t staging =
      to_optional(given.staging_bytes).value_or(default_file_staging_bytes);
  return {{.order = to_optional_enum("order", given.order, FileOrder::fortran),
           .staging_bytes = staging},
          {.staging_bytes = staging},
          Stream::from_handle(given.stream)};
}

ElementType to_element_type(int type) {
  static_assert(static_cast<int>(ElementType::complex128) + 1 == GRIDLOOM_COMPLEX128);
  return to_enum("type", type, ElementType::complex128, GRIDLOOM_BOOL);
}

detail::Element to_element(int type, std::int64_t element_bytes) {
  using detail::element_of;
  constexpr std::array elements{element_of<bool>(),
                                element_of<std::int8_t>(),
                                element_of<std::int16_t>(),
                                element_of<std::int32_t>(),
                                element_of<std::int64_t>(),
                                element_of<std::uint8_t>(),
                                element_of<std::uint16_t>(),
                                element_of<std::uint32_t>(),
                                element_of<std::uint64_t>(),
                                detail::Element(2),  // The library has no arithmetic for float16.
                                element_of<float>(),
                                element_of<double>(),
                                element_of<std::complex<float>>(),
                                element_of<std::complex<double>>()};
  if (type == 0 && element_bytes != 0) {
    require_at_least("element_bytes", element_bytes, 1);
    return element_bytes;
  }
  const detail::Element element = elements[static_cast<std::size_t>(to_element_type(type))];
  if (element_bytes != 0 && element_bytes != element.bytes) {
    refuse("element_bytes = {}, but type = {} has {}", element_bytes, type, element.bytes);
  }
  return element;
}

}  // namespace gridloom::c
