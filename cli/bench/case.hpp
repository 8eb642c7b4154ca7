#pragma once

#include <string>
#include <vector>

#include <gridloom/fft_options.hpp>
#include <gridloom/options.hpp>

#include "bench/options.hpp"

namespace gridloom::cli {

enum class PencilOrder { natural, contiguous };
enum class HaloVariant { plain, sum, unlike, walls };
enum class Buffers { array, own, in_place };

/// What an FFT convolves with, in place of a bare forward and back.
enum class BenchMultiplier { none, array, poisson, tridiagonal };

struct FftType {
  std::string name;  ///< As NumPy's.
  int real_bytes = 0;
  bool is_complex = false;
};

/// One combination of a sweep's values.
struct Case {
  Extents size;
  /// Empty until the library has chosen.
  AxisList<int> grid;
  PencilOrder order = PencilOrder::natural;
  int element_bytes = 0;
  Buffers buffers = Buffers::array;
  int width = 0;
  int fields = 0;
  HaloVariant halo_variant = HaloVariant::plain;
  FftType fft_type;
  FftStrategy strategy = FftStrategy::automatic;
  bool forward_only = false;
  Extents modes;  ///< The extents of the grid whose spectrum is kept.
  BenchMultiplier multiplier = BenchMultiplier::none;
  bool is_adjoint = false;
  bool skips_last_axis = false;
  std::string summed_axes;  ///< Some of "xyz".
  /// How late the last rank is in every cycle.
  int delay_microseconds = 0;
  /// With every field filled in.
  ContextOptions context;
};

/// Every combination, all checked, so that a slip in the last one costs no time.
std::vector<Case> cases_of(const BenchOptions& options, int ranks);

std::string to_string(Operation operation);
std::string to_string(PencilOrder order);
std::string to_string(HaloVariant variant);
std::string to_string(Buffers buffers);
std::string to_string(BenchMultiplier multiplier);

/// As "256x256x256, grid 1x2, 8-byte elements, natural order, array buffers".
std::string describe(const Case& which, Operation operation);

}  // namespace gridloom::cli
