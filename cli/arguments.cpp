#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include <gridloom/context.hpp>

#include "plan/arguments.hpp"
#include "soak/arguments.hpp"
#include "tune/arguments.hpp"
#include "values.hpp"

namespace gridloom::cli {
namespace {

/// An option that takes a comma list. The benchmark runs every combination of all the lists.
template <class T>
CLI::Option* add_list(CLI::App& command, const char* name, std::vector<T>& values,
                      const char* meaning) {
  CLI::Option* option = command.add_option(name, values, meaning);
  option->delimiter(',')->allow_extra_args(false)->group("Cases (each takes a comma list)");
  return values.empty() ? option : option->capture_default_str();
}

void add_context_options(CLI::App& command, Sweep& sweep) {
  add_list(command, "--sync", sweep.syncs, "signal or barrier");
  add_list(command, "--transport", sweep.transports, "What carries the network route");
  add_list(command, "--ranks-per-node", sweep.ranks_per_node, "1 forces the network route");
  add_list(command, "--chunk-bytes", sweep.chunk_bytes, "The largest network message");
  add_list(command, "--threads", sweep.threads, "Copying threads on each rank");
}

CLI::App* add_benchmark(CLI::App& bench, const char* name, const char* meaning,
                        BenchOptions& options) {
  CLI::App* command = bench.add_subcommand(name, meaning);
  Sweep& sweep = options.sweep;
  add_list(*command, "--size", sweep.sizes, "Cells: N or NXxNYxNZ");
  add_list(*command, "--grid", sweep.grids, "The process grid: PxQ or auto");
  add_list(*command, "--element-bytes", sweep.element_bytes, "The size of a cell")
      ->check(CLI::IsMember({1, 2, 4, 8, 16}));
  add_list(*command, "--delay", sweep.delays,
           "Microseconds by which the last rank is late in every cycle")
      ->check(CLI::Range(0, 1'000'000));
  add_context_options(*command, sweep);

  add_memory_option(*command, options.memory);
  command->add_option("--samples", options.sampling.samples, "Samples of each contender")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command
      ->add_option("--budget", options.sampling.budget_seconds,
                   "Seconds for each contender of a case; a slow one gets as few as 3 samples")
      ->check(CLI::Range(0.0, 86'400.0))
      ->capture_default_str();
  command->add_flag_callback(
      "--no-baseline",
      [&options] {
        options.baselines = {false, false};
      },
      "Leave out all baselines");
  command->add_flag_callback(
      "--no-mpi-baseline", [&options] { options.baselines.mpi = false; },
      "Leave out only the MPI baseline, which is slow on a GPU");
  command->add_flag("--json", options.json, "Print JSON instead of a table");
  return command;
}

void add_transpose(CLI::App& bench, BenchOptions& options) {
  CLI::App* command = add_benchmark(bench, "transpose", "The cycle X-Y-Z-Y-X of pencils", options);
  allow_only(
      add_list(*command, "--order", options.sweep.orders,
               "natural keeps x fastest; contiguous makes each pencil's own axis the fastest"),
      {"natural", "contiguous"});
  allow_only(add_list(*command, "--buffers", options.sweep.buffers,
                      "The library's arrays, the caller's own memory, or one array in place"),
             {"array", "own", "in-place"});
  command->callback([&options] { options.operation = Operation::transpose; });
}

void add_halo(CLI::App& bench, BenchOptions& options) {
  CLI::App* command =
      add_benchmark(bench, "halo", "A periodic exchange on X pencils, with corners", options);
  allow_only(add_list(*command, "--buffers", options.sweep.buffers,
                      "The library's arrays, or the caller's own memory"),
             {"array", "own"});
  add_list(*command, "--width", options.sweep.widths, "Ghost cells on each side")
      ->check(CLI::Range(1, 1024));
  add_list(*command, "--fields", options.sweep.fields, "Fields in one call")
      ->check(CLI::Range(1, 16));
  allow_only(add_list(*command, "--variant", options.sweep.halo_variants,
                      "HaloSum, or five unlike fields without or with walls, beside a plain Halo"),
             {"plain", "sum", "unlike", "walls"});
  command->callback([&options] { options.operation = Operation::halo; });
}

void add_fft(CLI::App& bench, BenchOptions& options) {
  CLI::App* command = add_benchmark(bench, "fft", "A 3D transform of X pencils", options);
  command->remove_option(command->get_option("--element-bytes"));
  command->remove_option(command->get_option("--no-mpi-baseline"));
  allow_only(add_list(*command, "--type", options.sweep.fft_types, "The field's elements"),
             {"float32", "float64", "complex64", "complex128"});
  allow_only(add_list(*command, "--direction", options.sweep.directions,
                      "Forward alone, or forward and back"),
             {"forward", "both"});
  add_list(*command, "--modes", options.sweep.modes,
           "The grid whose modes are kept: N, NXxNYxNZ or all");
  allow_only(add_list(*command, "--axes", options.sweep.fft_axes, "Those that are transformed"),
             {"xyz", "xy"});
  allow_only(add_list(*command, "--multiplier", options.sweep.multipliers,
                      "What to convolve with, in place of a bare forward and back"),
             {"none", "array", "poisson", "tridiagonal"});
  allow_only(add_list(*command, "--variant", options.sweep.fft_variants,
                      "The transforms, or their adjoints beside them"),
             {"plain", "adjoint"});
  allow_only(add_list(*command, "--strategy", options.sweep.strategies,
                      "How transforms and exchanges combine"),
             {"auto", "fused", "staged"});
  allow_only(add_list(*command, "--buffers", options.sweep.buffers,
                      "The library's arrays, or the caller's own memory"),
             {"array", "own"});
  command->callback([&options] { options.operation = Operation::fft; });
}

void add_reduce(CLI::App& bench, BenchOptions& options) {
  CLI::App* command = add_benchmark(bench, "reduce", "A sum of doubles on X pencils", options);
  for (const char* name : {"--element-bytes", "--no-baseline", "--no-mpi-baseline"}) {
    command->remove_option(command->get_option(name));
  }
  allow_only(add_list(*command, "--axes", options.sweep.summed_axes, "Those to sum over"),
             {"xyz", "xy", "xz", "yz", "x", "y", "z"});
  add_list(*command, "--width", options.sweep.summed_widths, "Ghost cells on each side")
      ->check(CLI::Range(0, 1024));
  command->callback([&options] {
    options.operation = Operation::reduce;
    options.baselines = {false, false};
  });
}

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Distributed transposes, halo exchanges and FFTs, on CPUs and GPUs.", "gridloom");
  app.set_version_flag("--version", std::string("gridloom ") + version());
  app.require_subcommand(0, 1);

  InfoOptions info_options;
  CLI::App* info = app.add_subcommand("info", "What was built, what loads here, and the settings");
  info->add_flag("--json", info_options.json, "Print JSON instead of a table");

  BenchOptions bench_options;
  CLI::App* bench = app.add_subcommand(
      "bench", "Check every cell, then time the library, the copy limit and baselines");
  bench->require_subcommand(0, 1);
  add_transpose(*bench, bench_options);
  add_halo(*bench, bench_options);
  add_fft(*bench, bench_options);
  add_reduce(*bench, bench_options);

  PlanOptions plan_options;
  const CLI::App* plan = add_plan_command(app, plan_options);

  TuneCommand tune_options;
  const CLI::App* tune = add_tune_command(app, tune_options);

  SoakOptions soak_options;
  const CLI::App* soak = add_soak_command(app, soak_options);

  parse_numbers_as_typed(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return Reply{text.str()};
  } catch (const CLI::ParseError& error) {
    return UsageError{std::string(error.what()) + " (see --help)", !plan->parsed()};
  } catch (const Error& error) {
    return UsageError{error.what(), !plan->parsed()};
  }

  if (info->parsed()) return info_options;
  if (soak->parsed()) return soak_options;
  if (tune->parsed()) return tune_options;
  if (plan->parsed() && plan->get_subcommands().empty()) {
    return UsageError{"name what to plan: transpose, halo or fft", false};
  }
  if (plan->parsed()) return plan_options;
  if (!bench->parsed())
    return UsageError{"name a command: info, plan, bench, tune or soak (see --help)"};
  if (bench->get_subcommands().empty())
    return UsageError{"name a benchmark: transpose, halo, fft or reduce"};
  return bench_options;
}

}  // namespace gridloom::cli
