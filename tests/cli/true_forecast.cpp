// What `gridloom plan` forecasts for each rank of this job must be what that rank really plans.
#include <fmt/format.h>

#include <gridloom/fft.hpp>
#include <gridloom/gridloom.hpp>

#include "plan/forecast.hpp"
#include "standin/streams.hpp"
#include "support/settings.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

/// The real plan, made through the public interface.
template <class Use>
void with_plan(const Context& context, const Job& job, const Use& use) {
  const PlanOptions& options = job.options();
  const Pencils pencils(context, job.extents());
  const auto layout = [&](int axis) {
    const int width = options.operation == Operation::halo ? static_cast<int>(options.width) : 0;
    const Order own_axis_first{axis, (axis + 1) % 3, (axis + 2) % 3};
    return pencils.along(axis, {.order = options.contiguous ? own_axis_first : Order{},
                                .halo = {width, width, width}});
  };
  if (options.operation == Operation::halo) {
    use(Halo<double>(context, layout(options.from),
                     {.periodic = {true, false, true}, .fields = options.fields}));
  } else {
    use(Transpose<double>(context, layout(options.from), layout(options.to),
                          {.fields = options.fields}));
  }
}

void compare(const Context& context, const PlanOptions& options) {
  const Job job(options);
  const Forecast plan = forecast(job);
  std::string schedule;
  for (const auto& [link, route] : plan.links) {
    schedule += fmt::format("rank {}, {}\n{}", link.peer, route, geometry::describe(link));
  }
  const auto require = [&](const char* what, const auto& forecast, const auto& real) {
    if (forecast == real) return;
    refuse("size {}: {} is {}, but the forecast is {}", options.size, what, real, forecast);
  };
  with_plan(context, job, [&](const Plan& real) {
    const PlanInfo info = real.info();
    require("the schedule", schedule, real.describe().substr(real.describe().find('\n') + 1));
    require("direct_peers", plan.direct.peers, info.direct_peers);
    require("network_peers", plan.network.peers, info.network_peers);
    require("sent_bytes", plan.own_bytes + plan.direct.sent_bytes + plan.network.sent_bytes,
            info.sent_bytes);
    require("fields_per_round", -world::max(std::int64_t{-plan.fields_per_round}),
            info.fields_per_round);
    if (plan.fields_per_round != info.fields_per_round) return;
    require("workspace_bytes", plan.workspace_bytes, info.workspace_bytes);
    require("staging_bytes", plan.staging_bytes, info.staging_bytes);
  });
}

void compare_fft(const Context& context, const PlanOptions& options) {
  const Job job(options);
  const Forecast plan = forecast(job);
  const Fft<std::complex<double>> real(context, Pencils(context, job.extents()).along(options.from),
                                       {.fields = options.fields});
  const FftInfo info = real.info();
  const std::string steps = real.describe().substr(real.describe().find('\n') + 1);
  if (plan.steps == steps && plan.workspace_bytes == info.workspace_bytes &&
      plan.fused_exchanges == info.fused_exchanges && plan.staging_bytes <= info.staging_bytes) {
    return;
  }
  refuse("size {}: the steps are\n{}but the forecast is\n{}", options.size, steps, plan.steps);
}

/// The forecast counts a gate before every copy, which a small copy does without.
void compare_launches(const ContextOptions& settings) {
  const Context context(MPI_COMM_WORLD, settings);
  PlanOptions options;
  options.size = "128x128x96";
  options.grid = fmt::format("{}x1", context.size());
  options.rank = context.rank();
  options.context = settings;
  const Job job(options);
  const std::int64_t most = forecast(job).launches;

  const Pencils pencils(context, job.extents(), {.ranks = job.grid()});
  Array<double> in(context, pencils.along(0));
  Array<double> out(context, pencils.along(1));
  Transpose<double> plan(context, pencils.along(0), pencils.along(1));
  const std::int64_t before = standin::launches();
  plan.run(in, out);
  const std::int64_t real = standin::launches() - before - 1;  // One copies the rank's own block.
  context.synchronize();
  const bool has_large_copies = settings.chunk_bytes == 0;
  if (real == most || (!has_large_copies && real < most && real >= most / 2)) return;
  refuse("transport {} made {} launches, but the forecast is {}", to_string(*settings.transport),
         real, most);
}

void compare_all(const ContextOptions& settings) {
  const Context context(MPI_COMM_WORLD, settings);
  PlanOptions options;
  options.ranks = context.size();
  options.rank = context.rank();
  options.context = settings;
  options.walls = {1};
  options.full = true;
  for (const char* size : {"2x1x3", "13x70x9", "150x131x100"}) {
    options.size = size;
    for (int axis = 0; axis < 3; ++axis) {
      options.from = axis;
      options.to = (axis + 1) % 3;
      options.contiguous = axis > 0;
      options.width = options.fields = axis + 1;
      for (const Operation operation : {Operation::transpose, Operation::halo}) {
        options.operation = operation;
        compare(context, options);
      }
      options.operation = Operation::fft;
      options.contiguous = false;
      compare_fft(context, options);
    }
  }
}

}  // namespace
}  // namespace gridloom::cli

/// Given the names of transports, it compares their launches instead.
int main(int argc, char** argv) {
  using namespace gridloom;
  return cli::world::run([&] {
    for (const char* name : std::span(argv + 1, argc - 1)) {
      for (const Sync sync : {Sync::signal, Sync::barrier}) {
        for (const std::int64_t chunk_bytes : {0, 1 << 18}) {
          cli::compare_launches({.memory = Memory::device,
                                 .transport = parse_transport(name),
                                 .sync = sync,
                                 .ranks_per_node = 1,
                                 .chunk_bytes = chunk_bytes});
        }
      }
    }
    if (argc > 1) return 0;
    cli::compare_all({.transport = Transport::mpi, .sync = Sync::signal, .ranks_per_node = 1});
    cli::compare_all({.transport = Transport::mpi,
                      .sync = Sync::barrier,
                      .ranks_per_node = 4,
                      .chunk_bytes = 4096});
    return 0;
  });
}
