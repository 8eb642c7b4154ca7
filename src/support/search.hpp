#pragma once

#include <string>

#include "support/places.hpp"
#include "support/shared_library.hpp"

namespace gridloom {

/// Loads the package's library: the one that the process already has, or else the first in its
/// places, or on the loader's path, that loads and is not built for another major version of CUDA.
/// Fails with `unsupported`, saying where it looked and why it refused each candidate.
SharedLibrary search_for(const Package& package, const std::string& root = "");

}  // namespace gridloom
