// Inline, because each file that includes CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>

#include "plan/options.hpp"
#include "support/settings.hpp"
#include "values.hpp"

namespace gridloom::cli {

inline void add_memory_option(CLI::App& command, Memory& memory) {
  const auto set = [&memory](const std::string& text) {
    memory = text == "host" ? Memory::host : Memory::device;
  };
  allow_only(command.add_option_function<std::string>("--memory", set, "Where the arrays live")
                 ->default_str("host"),
             {"host", "device"});
}

inline void add_plan_settings(CLI::App& command, ContextOptions& context) {
  using Text = const std::string&;
  add_memory_option(command, context.memory);
  command.add_option_function<std::string>(
      "--transport", [&context](Text text) { context.transport = parse_transport(text); },
      "What carries the network route; auto is planned as mpi");
  command.add_option_function<std::string>(
      "--sync", [&context](Text text) { context.sync = parse_sync(text); }, "signal or barrier");
  command.add_option("--ranks-per-node", context.ranks_per_node,
                     "Each run of that many ranks is a node; left out, each rank is");
  command.add_option("--chunk-bytes", context.chunk_bytes, "The largest network message");
}

inline void add_plan_speeds(CLI::App& command, PlanOptions& options) {
  const auto add = [&](const char* name, std::optional<double>& value, const char* meaning) {
    command.add_option(name, value, meaning)->check(CLI::Range(1e-6, 1e9))->group("Machine");
  };
  add("--transform-rate", options.transform_rate, "GB/s at which a rank transforms along one axis");
  add("--copy-rate", options.copy_rate, "GB/s at which a rank copies within its own memory");
  add("--link-rate", options.link_rate, "GB/s at which it writes to its node's other ranks");
  add("--network-rate", options.network_rate, "GB/s at which it sends to other nodes");
  add("--launch-time", options.launch_time, "Microseconds for each operation in a GPU's stream");
  add("--message-time", options.message_time, "Microseconds for each message that the host sends");
}

inline CLI::App* add_plan_operation(CLI::App& plan, Operation operation, const char* name,
                                    const char* meaning, PlanOptions& options) {
  CLI::App* command = plan.add_subcommand(name, meaning);
  command->callback([&options, operation] { options.operation = operation; });
  command->option_defaults()->always_capture_default();
  command->add_option("--size", options.size, "Cells: N for a cube, or 2 to 5 axes as in 64x32x16");
  command->add_option("--grid", options.grid, "The process grid, as in 4x8, or auto");
  command->add_option("--ranks", options.ranks, "The job's size, for a grid of auto")
      ->check(CLI::Range(1, 1 << 30))
      ->default_str("");
  command->add_option("--rank", options.rank, "The rank to describe");
  command->add_option("--element-bytes", options.element_bytes, "The size of a cell")
      ->check(CLI::Range(1, 1 << 20));
  command->add_option("--fields", options.fields, "Fields that must share a round of signals")
      ->check(CLI::Range(1, 16));
  allow_only(command->add_option_function<std::string>(
                 "--order",
                 [&options](const std::string& text) { options.contiguous = text == "contiguous"; },
                 "natural keeps x fastest; contiguous makes each pencil's own axis the fastest"),
             {"natural", "contiguous"});
  add_plan_settings(*command, options.context);
  add_plan_speeds(*command, options);
  command->add_flag("--full", options.full, "List the whole schedule, however long");
  command->add_flag("--json", options.json, "Print JSON instead of a table");
  return command;
}

/// Parsing fills in `options`, and may throw an Error.
inline CLI::App* add_plan_command(CLI::App& app, PlanOptions& options) {
  CLI::App* plan =
      app.add_subcommand("plan", "One rank's schedule and memory in any job, without launching it");
  plan->require_subcommand(0, 1);

  CLI::App* transpose = add_plan_operation(*plan, Operation::transpose, "transpose",
                                           "From pencils along one axis to another", options);
  transpose->add_option("--from", options.from, "The axis that is whole in the input");
  transpose->add_option("--to", options.to, "The axis that is whole in the output");

  CLI::App* halo =
      add_plan_operation(*plan, Operation::halo, "halo", "A halo exchange on pencils", options);
  halo->add_option("--along", options.from, "The axis that is whole");
  halo->add_option("--width", options.width, "Ghost cells on each side")
      ->check(CLI::Range(1, 1024));
  halo->add_option("--walls", options.walls, "The axes that are not periodic, as a comma list")
      ->delimiter(',')
      ->default_str("");
  halo->add_flag("--faces-only", options.faces_only, "Leave edges and corners alone");

  CLI::App* fft =
      add_plan_operation(*plan, Operation::fft, "fft", "A forward transform of pencils", options);
  fft->remove_option(fft->get_option("--element-bytes"));
  fft->add_option("--along", options.from, "The axis that is whole in the field");
  allow_only(fft->add_option("--type", options.fft_type, "The field's elements"),
             {"float32", "float64", "complex64", "complex128"});
  allow_only(
      fft->add_option("--strategy", options.strategy, "How transforms and exchanges combine"),
      {"auto", "fused", "staged"});
  return plan;
}

}  // namespace gridloom::cli
