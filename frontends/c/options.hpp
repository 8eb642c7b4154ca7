// Turns the options of the C API into those of the C++ API.
#pragma once

#include <gridloom/gridloom.h>
#include <gridloom/export.hpp>
#include <gridloom/halo.hpp>
#include <gridloom/io.hpp>
#include <gridloom/options.hpp>
#include <gridloom/pencils.hpp>
#include <gridloom/transpose.hpp>

namespace gridloom::c {

ContextOptions convert(const char* name, const gridloom_context_options* options);
PencilOptions convert(const char* name, const gridloom_pencil_options* options, int axes);
GRIDLOOM_API LayoutOptions convert(const char* name, const gridloom_layout_options* options,
                                   int axes);
TransposeOptions convert(const char* name, const gridloom_transpose_options* options);
/// `stored` has the layers of ghosts along each axis.
HaloOptions convert(const char* name, const gridloom_halo_options* options, const Extents& stored);
/// `others`, or none, hold where `rules` are 0.
Walls to_walls(const int (*rules)[2], int axes, const Walls& others = {});

/// What saving and loading have in common.
struct FileOptions {
  SaveOptions saving;
  LoadOptions loading;
  Stream stream;
};
FileOptions convert(const char* name, const gridloom_file_options* options);

ElementType to_element_type(int type);
/// One of the two may be 0.
detail::Element to_element(int type, std::int64_t element_bytes);

}  // namespace gridloom::c
