// Turns the options of the C API into those of the C++ API.
#pragma once

#include <gridloom/gridloom.h>
#include <gridloom/export.hpp>
#include <gridloom/halo.hpp>
#include <gridloom/options.hpp>
#include <gridloom/pencils.hpp>
#include <gridloom/transpose.hpp>

namespace gridloom::c {

ContextOptions convert(const char* name, const gridloom_context_options* options);
PencilOptions convert(const char* name, const gridloom_pencil_options* options, int axes);
GRIDLOOM_API LayoutOptions convert(const char* name, const gridloom_layout_options* options,
                                   int axes);
TransposeOptions convert(const char* name, const gridloom_transpose_options* options);
HaloOptions convert(const char* name, const gridloom_halo_options* options, int axes);

}  // namespace gridloom::c
