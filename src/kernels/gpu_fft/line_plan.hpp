// The tables for the lines of one kind, wherever those lie.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/fft/bases.hpp"
#include "kernels/gpu_fft/launch.hpp"
#include "kernels/gpu_fft/tables.hpp"

namespace gridloom::kernels::gpu_fft {

/// Of its spreads, only the items of a line are filled in.
struct LinePlan {
  std::int64_t points = 0;
  std::int64_t places = 0;  ///< That a line takes in a tile.
  bool needs_vendor = false;
  std::vector<Stage> stages{};
  Side in{};
  Side out{};
  double factor = 1;
  Table of_stages{};
  Table of_sides{};
};

/// The kernels do the DFT if its length has no prime factor above 13, and a line of it fits in
/// `room` bytes. A cosine or sine must be of real cells.
LinePlan plan_lines(const LineKind& kind, int real_bytes, std::int64_t room, Tables& tables);

}  // namespace gridloom::kernels::gpu_fft
