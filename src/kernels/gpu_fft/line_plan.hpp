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
  /// Whether its points lie in device memory, in place of a tile. Any DFT is then the vendor's.
  bool is_packed = false;
  bool has_dft = true;
  bool stays_in_registers = false;
  std::vector<Stage> stages{};
  Side in{};
  Side out{};
  double factor = 1;
  KeptModes kept{};
  Table of_stages{};
  Table of_sides{};
};

struct LineRequest {
  /// What is done to a line while it is in the tile, beside its transform.
  enum Middle {
    none,
    convolves,  ///< It is multiplied and transformed back.
    solves,     ///< It has no transform, and is the right side of a tridiagonal system.
  };

  LineKind kind;
  Middle middle = none;
  std::int64_t room = 0;
  /// Whether each thread has whole lines, of one butterfly. Rows should then run across them.
  bool stays_in_registers = false;

  auto operator<=>(const LineRequest&) const = default;
};

/// Whether the lines of `forward` could also be multiplied and transformed back in their tile.
bool can_convolve(const LinePlan& forward);

/// The kernels do the DFT if its length has no prime factor above 13, and a line of it fits in
/// `room` bytes. A cosine or sine must be of real cells.
LinePlan plan_lines(const LineRequest& request, int real_bytes, Tables& tables);

}  // namespace gridloom::kernels::gpu_fft
