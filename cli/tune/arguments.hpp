// Inline, because each file that includes CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>

#include "plan/arguments.hpp"
#include "tune/options.hpp"

namespace gridloom::cli {

/// Parsing fills in `options`, and may throw an Error.
inline CLI::App* add_tune_command(CLI::App& app, TuneCommand& options) {
  CLI::App* tune = app.add_subcommand("tune", "Find the fastest process grid and settings");
  TuneOptions& tuning = options.tuning;
  const auto add = [tune](const char* name, auto& value, const char* meaning) {
    return tune->add_option(name, value, meaning)->capture_default_str();
  };
  add("--size", options.size, "Cells: N for a cube, or 2 to 5 axes as in 64x32x16");
  add("--work", options.work,
      "A comma list of transpose (a whole cycle), halo, fft and complex-fft (forward and back), "
      "with weights as in halo:4")
      ->delimiter(',');
  allow_only(add("--order", options.order,
                 "natural keeps x fastest; contiguous makes each pencil's own axis the fastest"),
             {"natural", "contiguous"});
  allow_only(add("--buffers", options.buffers,
                 "The library's arrays, the caller's own memory, or one array in place"),
             {"array", "own", "in-place"});
  add("--element-bytes", options.element_bytes, "The size of a cell in transposes and halos");
  add("--width", options.width, "Ghost cells on each side")->check(CLI::Range(1, 1024));
  add("--fields", options.fields, "Fields in each transpose and halo exchange");
  tune->add_flag("--single", options.single, "FFTs are in single precision");

  tune->add_option("--grid", options.grids, "The process grids to try, as in 2x8,4x4")
      ->delimiter(',');
  add_plan_settings(*tune, tuning.context);
  tune->get_option("--transport")->description("Fixes what carries the network route");
  tune->get_option("--sync")->description("Fixes the sync mode: signal or barrier");
  tune->get_option("--chunk-bytes")->description("Fixes the largest network message");
  tune->get_option("--ranks-per-node")->description("1 forces the network route");

  add("--warmups", tuning.warmups, "Runs of each candidate before its trials");
  add("--trials", tuning.trials, "Timed runs of each candidate");
  add("--drop-ratio", tuning.drop_ratio, "Drop candidates this many times slower than the best");
  tune->add_flag("--exhaustive", tuning.exhaustive,
                 "After the search, time every combination, and compare the two");
  tune->add_option("--file", tuning.file, "Keep results in this file, as GRIDLOOM_TUNE_FILE does");
  tune->add_flag("--retune", tuning.retune, "Measure even if the file has the answer");
  tune->add_flag("--json", options.json, "Print JSON instead of a table");
  return tune;
}

}  // namespace gridloom::cli
