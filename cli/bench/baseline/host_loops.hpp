#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "kernels/shape.hpp"

namespace gridloom::cli::baseline {

/// Copies a fixed set of blocks from one buffer to another.
using BlockCopy = std::function<void(const std::byte* from, std::byte* to)>;

/// The loops that one writes by hand, which share no code with the library's kernels: `memcpy` by
/// rows, and permutation by tiles. Blocks have three axes, and a stride of 1 on each side.
BlockCopy host_loops(const std::vector<kernels::Shape>& blocks);

}  // namespace gridloom::cli::baseline
