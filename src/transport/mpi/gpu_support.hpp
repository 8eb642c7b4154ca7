// Whether MPI takes GPU memory. The standard has no query, so each library has its own.
#pragma once

#include <functional>
#include <string_view>

namespace gridloom::transport::mpi {

/// Finds a function of the MPI library by its name, or gives null.
using Lookup = std::function<void*(const char* name)>;

bool is_gpu_aware(bool is_amd, std::string_view library_version, const Lookup& find);

}  // namespace gridloom::transport::mpi
