#include "bench/table.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "support/seconds.hpp"
#include "support/settings.hpp"

namespace gridloom::cli {
namespace {

constexpr std::array titles{"one cycle of transposes, X-Y-Z-Y-X",
                            "one periodic halo exchange on X pencils, with corners",
                            "an unscaled 3D FFT of X pencils, which may overwrite its input",
                            "a sum of X pencils, with the same bits on any ranks"};

std::string counted(std::int64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_routes(const Result& result) {
  const ContextOptions& context = result.which.context;
  std::string text = fmt::format("peers: {} direct, {} by network", result.routes.direct_peers,
                                 result.routes.network_peers);
  if (result.routes.network_peers > 0) {
    text += "; transport " + to_string(*context.transport);
    text += "; staging " + counted(result.routes.staging_bytes, "byte") + " a plan";
  }
  text += "; sync " + to_string(*context.sync);
  if (context.ranks_per_node > 0)
    text += "; " + counted(*context.ranks_per_node, "rank") + " a node";
  if (context.chunk_bytes > 0) text += "; chunks of " + counted(*context.chunk_bytes, "byte");
  if (context.threads > 1) text += "; " + counted(*context.threads, "thread");
  return text;
}

void print_row(const std::string& name, const Timing& timing, const Result& result) {
  const double median = timing.median();
  const double spread = (timing.quantile(0.75) - timing.quantile(0.25)) / median;
  fmt::print("  {:<30}{:>11}{:>7.1f}%{:>9.2f}{:>9.2f}{:>12.2f}{:>9}\n", name,
             seconds_as_text(median), 100 * spread, result.gigabytes_per_second(timing),
             median / result.fastest(Role::copy_limit)->median(),
             median / result.fastest(Role::library)->median(), timing.seconds.size());
}

}  // namespace

void print_header(const BenchOptions& options, const Machine& machine) {
  const auto line = [](const char* label, const std::string& text) {
    fmt::print("  {:<10}{}\n", label, text);
  };
  fmt::print("gridloom {}: {}, in {} memory\n", version(),
             titles[static_cast<int>(options.operation)], to_string(options.memory));
  line("CPU", fmt::format("{} ({})", machine.cpu, machine.simd));
  if (machine.gpu) line("GPU", machine.gpu->name);
  line("ranks",
       fmt::format("{} on {}, {}", machine.ranks, counted(machine.nodes, "node"), machine.mpi));
  line("figures", "the slowest rank's time; the spread is the interquartile range;");
  line("", "GB/s counts each byte delivered to any rank once");
  if (options.operation == Operation::fft) {
    line("limit", "two plain copies in each direction, and no arithmetic");
  } else if (options.operation == Operation::reduce) {
    line("limit", "a plain copy of the cells; GB/s counts those");
  } else if (machine.gpu && options.baselines.mpi) {
    line("baseline", "MPI packs with gridloom's GPU kernels and stages through pinned host memory");
  }
  for (const std::string& caveat : machine.caveats) line("note", caveat);
  std::fflush(stdout);
}

void print_result(Operation operation, const Result& result) {
  fmt::print("\n{}: every cell correct\n", describe(result.which, operation));
  fmt::print("  {}\n", describe_routes(result));
  fmt::print("  {:<30}{:>11}{:>8}{:>9}{:>9}{:>12}{:>9}\n", "", "median", "spread", "GB/s",
             "x limit", "x gridloom", "samples");
  for (const Timing& timing : result.timings) {
    if (timing.role != Role::copy_limit) {
      print_row(timing.name, timing, result);
    } else if (&timing == result.fastest(Role::copy_limit)) {
      print_row("copy limit (" + timing.name + ")", timing, result);
    }
  }
  for (const std::string& note : result.notes) fmt::print("  note: {}\n", note);
  std::fflush(stdout);
}

}  // namespace gridloom::cli
