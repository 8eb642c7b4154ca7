// Inline, because each file that includes CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>

#include "plan/arguments.hpp"
#include "soak/options.hpp"

namespace gridloom::cli {

/// Parsing fills in `options`, and may throw an Error.
inline CLI::App* add_soak_command(CLI::App& app, SoakOptions& options) {
  CLI::App* soak =
      app.add_subcommand("soak", "Run random exchanges and FFTs, and check every cell");
  CLI::Option* exchanges =
      soak->add_option("--exchanges", options.exchanges, "Stop after this many (default: 10000)")
          ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 50));
  CLI::Option* seconds = soak->add_option("--seconds", options.seconds, "Stop after this long")
                             ->check(CLI::Range(1, 1 << 30));
  CLI::Option* seed = soak->add_option("--seed", options.seed, "Left out, it is drawn and printed");
  soak->add_option("--episode", options.episode, "Run only this episode of the seed")
      ->check(CLI::Range(1, 1 << 30))
      ->needs(seed)
      ->excludes(exchanges, seconds);
  add_plan_settings(*soak, options.context);
  soak->get_option("--transport")->description("Fixes what carries the network route");
  soak->get_option("--sync")->description("Fixes the sync mode: signal or barrier");
  soak->get_option("--chunk-bytes")->description("Fixes the largest network message");
  soak->get_option("--ranks-per-node")->description("Fixes the nodes; 1 forces the network route");
  return soak;
}

}  // namespace gridloom::cli
