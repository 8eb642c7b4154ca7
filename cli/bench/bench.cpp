#include "bench/bench.hpp"

#include <fmt/core.h>

#include <array>

#include "bench/delay.hpp"
#include "bench/machine.hpp"
#include "bench/result.hpp"
#include "bench/table.hpp"
#include "json.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

Result measure(const Context& context, Case which, const BenchOptions& options,
               Progress& progress) {
  progress.report("planning");
  Backend backend(context);
  const Pencils pencils(context, which.size, {.ranks = which.grid});
  which.grid = pencils.ranks();
  which.context = context.options();

  const auto plan = std::array{transpose_workload, halo_workload, fft_workload,
                               reduce_workload}[static_cast<int>(options.operation)];
  Workload work = plan(backend, pencils, which, options.baselines);
  if (options.baselines.mpi && options.memory == Memory::host && which.context.threads > 1) {
    work.notes.emplace_back("the baseline uses only one thread on a rank");
  }

  for (Contender& contender : work.contenders) {
    if (contender.role == Role::copy_limit) continue;
    if (world::rank() == world::size() - 1)
      delay_cycles(contender, backend, which.delay_microseconds);
    progress.report("checking " + contender.name);
    work.check(contender);
  }

  return {.which = which,
          .bytes = world::sum(work.bytes),
          .routes = {world::max(work.routes.direct_peers), world::max(work.routes.network_peers),
                     world::max(work.routes.staging_bytes)},
          .workspace_bytes = world::max(context.workspace_bytes()),
          .notes = work.notes,
          .timings = time_interleaved(work.contenders, backend, options.sampling, progress)};
}

}  // namespace

void run_benchmark(const BenchOptions& options) {
  const std::vector<Case> cases = cases_of(options, world::size());
  if (options.memory == Memory::device) select_gpu();
  const Machine machine = survey_machine(options.memory);
  const bool prints_table = world::is_root() && !options.json;
  if (prints_table) print_header(options, machine);

  Progress progress;
  std::vector<Result> results;
  for (const Case& which : cases) {
    progress.begin(fmt::format("[{}/{}] {}", results.size() + 1, cases.size(),
                               describe(which, options.operation)));
    Context context(MPI_COMM_WORLD, which.context);
    results.push_back(measure(context, which, options, progress));
    context.close();
    if (prints_table) print_result(options.operation, results.back());
  }
  if (world::is_root() && options.json) {
    fmt::print("{}\n", benchmark_as_json(options.operation, machine, results));
  }
}

}  // namespace gridloom::cli
