// Poisson's equation in a channel, on CPUs or GPUs, checked against its exact solution. Start
// reading at Solver::solve.
//
//   mpirun -n 4 07_poisson --nx 256 --ny 128 --nz 96 --side-walls --device
#include <cstdio>
#include <limits>

#include "common/program.hpp"
#include "solver.hpp"

namespace poisson {
namespace {

/// The largest distance from the exact solution, with the constant that makes it least.
double error_of(const gl::Array<double>& p, const gl::Layout& layout, const Problem& problem) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> host(layout.size());
  p.copy_to(host);
  std::array most{-infinity, -infinity};  // Above the solution, and below it.
  gl::for_each_cell(layout.box(), [&](const gl::Extents& g) {
    const double excess = host[layout.index(g)] - problem.solution(g);
    most = {std::max(most[0], excess), std::max(most[1], -excess)};
    if (std::isnan(excess)) most = {infinity, infinity};  // A maximum would drop it.
  });
  MPI_Allreduce(MPI_IN_PLACE, most.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return (most[0] + most[1]) / 2;
}

int solve(Arguments& arguments) {
  constexpr int fewest_cells = 8;  // Fewer cannot hold the solution's waves.
  const Problem problem{.cells = {arguments.count("--nx", 128, fewest_cells),
                                  arguments.count("--ny", 96, fewest_cells),
                                  arguments.count("--nz", 64, fewest_cells)},
                        .side_walls = arguments.flag("--side-walls")};
  const int solves = arguments.count("--solves", 5, 1);
  const bool device = arguments.flag("--device");
  arguments.finish();

  const gl::Memory memory = choose_memory(device, Gpu<Kernel>::select);
  const auto context = on_all([&] { return gl::Context(MPI_COMM_WORLD, {.memory = memory}); });
  const auto layout = on_all([&] { return gl::Pencils(context, problem.cells).along(0); });
  auto f = on_all([&] { return gl::Array<double>(context, layout); });
  auto p = on_all([&] { return gl::Array<double>(context, layout); });
  auto solver = on_all([&] { return Solver(context, problem, layout); });
  fill(f, layout, [&](const gl::Extents& g) { return problem.source(g); });

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < solves; ++i) solver.solve(f, p);
  context.synchronize();
  const double seconds = (MPI_Wtime() - start) / solves;

  const double error = error_of(p, layout, problem);
  const bool right = error <= problem.tolerance();
  if (is_root()) {
    std::printf("Channel of %ldx%ldx%ld cells, %s in Y, %d ranks, on the %s\n",
                long{problem.cells[0]}, long{problem.cells[1]}, long{problem.cells[2]},
                problem.side_walls ? "walls" : "periodic", context.size(), device ? "GPU" : "CPU");
    std::printf("%.3f ms a solve\n", 1e3 * seconds);
    std::printf("error %.9f against the exact solution, tolerance %.9f: %s\n", error,
                problem.tolerance(), right ? "passed" : "FAILED");
  }
  return right ? 0 : 1;
}

}  // namespace
}  // namespace poisson

int main(int argc, char** argv) {
  return example::run_program(
      "07_poisson", "[--nx CELLS] [--ny CELLS] [--nz CELLS] [--side-walls] [--solves N] [--device]",
      argc, argv, poisson::solve);
}
