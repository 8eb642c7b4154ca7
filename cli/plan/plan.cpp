#include "plan/plan.hpp"

#include <fmt/format.h>

#include <array>

#include "json.hpp"
#include "plan/forecast.hpp"
#include "support/settings.hpp"

namespace gridloom::cli {
namespace {

std::string in_units(std::int64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units[unit]);
}

void print_job(const Job& job) {
  const PlanOptions& options = job.options();
  const ContextOptions& context = options.context;
  if (options.operation == Operation::transpose) {
    fmt::print("Transpose from pencils along axis {} to axis {}\n", options.from, options.to);
  } else if (options.operation == Operation::halo) {
    fmt::print("Halo of width {} on pencils along axis {}\n", options.width, options.from);
  } else {
    fmt::print("Forward FFT of {} on pencils along axis {}\n", options.fft_type, options.from);
  }
  fmt::print("  {} cells of {} in {} memory, on {} ranks, {} to a node\n",
             fmt::join(job.extents(), "x"), in_units(options.element_bytes),
             to_string(context.memory), fmt::join(job.grid(), "x"), *context.ranks_per_node);
  fmt::print("  transport {}, sync {}\n", to_string(*context.transport), to_string(*context.sync));
  fmt::print("  rank {} owns {}\n", options.rank, to_string(job.input(options.rank).box()));
}

void print_traffic(const Forecast& plan) {
  const auto row = [](const char* route, auto peers, auto sent, auto received) {
    fmt::print("{:<20}{:>12}{:>12}{:>12}\n", route, peers, sent, received);
  };
  const auto route_row = [&](const char* route, const Traffic& traffic) {
    row(route, traffic.peers, in_units(traffic.sent_bytes), in_units(traffic.received_bytes));
  };
  row("For each field", "peers", "sent", "received");
  row("  itself", "", in_units(plan.own_bytes), in_units(plan.own_bytes));
  route_row("  direct", plan.direct);
  route_row("  network", plan.network);
}

void print_resources(const Forecast& plan) {
  const auto row = [](const char* name, auto value) {
    fmt::print("  {:<18}{:>12}\n", name, value);
  };
  fmt::print("Resources\n");
  row("fields per round", plan.fields_per_round);
  row("chunks sent", plan.chunks_sent);
  row("launches", plan.launches);
  row("signal words", plan.signal_words);
  row("remote keys", plan.remote_keys);
  row("staging", in_units(plan.staging_bytes));
  row("workspace", in_units(plan.workspace_bytes));
}

void print_prediction(const Forecast& plan) {
  const geometry::Speeds& speeds = plan.speeds;
  fmt::print("Predicted by a model: {:.3g} ms for one field\n", plan.predicted_seconds * 1e3);
  fmt::print("  at {:g} GB/s to copy, {:g} to the node and {:g} to the network\n",
             speeds.copy / 1e9, speeds.link / 1e9, speeds.network / 1e9);
  if (!plan.steps.empty()) fmt::print("  {:g} GB/s to transform\n", speeds.transform / 1e9);
  fmt::print("  and {:g} us for a launch, {:g} for a message\n", speeds.launch_seconds * 1e6,
             speeds.message_seconds * 1e6);
}

void print_schedule(const Forecast& plan) {
  const bool is_idle = plan.links.empty() && plan.steps.empty();
  fmt::print("Schedule{}\n{}", is_idle ? ": nothing to move" : "", plan.steps);
  for (const auto& [link, route] : plan.links) {
    fmt::print("rank {}, {}\n{}", link.peer, route, geometry::describe(link));
  }
  if (plan.omitted_links > 0) fmt::print("and {} more, which --full lists\n", plan.omitted_links);
}

}  // namespace

void print_plan(const PlanOptions& options) {
  const Job job(options);
  const Forecast plan = forecast(job);
  if (options.json) return fmt::print("{}\n", plan_as_json(job, plan));
  print_job(job);
  for (const auto print : {print_traffic, print_resources, print_prediction, print_schedule}) {
    fmt::print("\n");
    print(plan);
  }
}

}  // namespace gridloom::cli
