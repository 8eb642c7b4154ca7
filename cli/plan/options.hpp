#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridloom/options.hpp>

#include "bench/options.hpp"

namespace gridloom::cli {

/// A job that is never launched, and the one plan and rank of it to describe.
struct PlanOptions {
  Operation operation = Operation::transpose;
  std::string size = "256";
  std::string grid = "auto";
  int ranks = 0;  ///< Or 0 to take them from the grid.
  int rank = 0;
  std::int64_t element_bytes = 8;
  int fields = 1;
  /// What this leaves out comes from the environment, as in a job.
  ContextOptions context;

  /// The axes that the pencils lie along. A halo and an FFT have only the first.
  int from = 0;
  int to = 1;
  /// Whether each pencil's own axis is its fastest.
  bool contiguous = false;

  std::int64_t width = 1;
  std::vector<int> walls;
  bool faces_only = false;

  std::string fft_type = "complex128";
  std::string strategy = "auto";

  /// The machine, in GB/s for one rank and in microseconds. What is left out takes its default.
  std::optional<double> transform_rate;
  std::optional<double> copy_rate;
  std::optional<double> link_rate;
  std::optional<double> network_rate;
  std::optional<double> launch_time;
  std::optional<double> message_time;

  bool full = false;
  bool json = false;
};

}  // namespace gridloom::cli
