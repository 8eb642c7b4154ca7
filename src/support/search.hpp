#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>

#include "support/places.hpp"
#include "support/shared_library.hpp"

namespace gridloom {

/// A larger file is refused unread.
inline constexpr std::uintmax_t largest_library = std::uintmax_t{4} << 30U;

/// The major version of the CUDA toolkit that built a library, from the first clue in its file.
std::optional<int> toolkit_of(const Package& package, std::istream& file);

/// Loads the package's library: the one that the process already has, or else the first in its
/// places, or on the loader's path, that loads and is not built for another major version of CUDA.
/// Fails with `unsupported`, saying where it looked and why it refused each candidate.
SharedLibrary search_for(const Package& package);

}  // namespace gridloom
