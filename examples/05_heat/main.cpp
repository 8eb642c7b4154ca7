// The 3D heat equation by implicit sweeps, on CPUs or GPUs, checked against its exact solution.
// Start reading at Solver::step.
//
//   mpirun -n 4 05_heat --size 256 --steps 100 --device
#include <algorithm>
#include <cstdio>

#include "common/program.hpp"
#include "solver.hpp"

namespace heat {
namespace {

/// Returns the seconds that a step took.
double advance(Solver& solver, const Problem& problem) {
  const int steps_per_report = std::max(1, problem.steps / 5);
  const double start = MPI_Wtime();
  for (int step = 1; step <= problem.steps; ++step) {
    solver.step();
    if (step % steps_per_report != 0 && step != problem.steps) continue;
    solver.synchronize();
    if (is_root())
      std::printf("  step %d of %d, t = %.5f\n", step, problem.steps, step * problem.dt());
    std::fflush(stdout);
  }
  return (MPI_Wtime() - start) / problem.steps;
}

int solve(Arguments& arguments) {
  constexpr int fewest_points = 4;  // Fewer cannot hold the three half waves along z.
  const Problem problem{.size = arguments.side("--size", 128, fewest_points),
                        .steps = arguments.count("--steps", 40, 1)};
  const bool device = arguments.flag("--device");
  arguments.finish();

  const gl::Memory memory = choose_memory(device, Gpu<Kernel>::select);
  Solver solver = on_all([&] { return Solver(problem, memory); });
  if (is_root()) {
    std::printf("Heat equation on %ld^3 points, %dx%d ranks, on the %s\n", long{problem.size},
                solver.process_grid()[0], solver.process_grid()[1], device ? "GPU" : "CPU");
  }
  const double seconds = advance(solver, problem);
  const double error = solver.error(Problem::end_time);
  const bool right = error <= problem.tolerance();
  if (is_root()) {
    std::printf("%.3f ms a step\n", 1e3 * seconds);
    std::printf("error %.9f against the exact solution, tolerance %.9f: %s\n", error,
                problem.tolerance(), right ? "passed" : "FAILED");
  }
  return right ? 0 : 1;
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  return example::run_program("05_heat", "[--size POINTS] [--steps STEPS] [--device]", argc, argv,
                              heat::solve);
}
