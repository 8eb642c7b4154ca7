// The 3D heat equation by implicit sweeps, on CPUs or GPUs, checked against its exact solution.
// Start reading at Solver::step.
//
//   mpirun -n 4 05_heat --size 256 --steps 100 --device
#include <algorithm>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>

#include "options.hpp"
#include "solver.hpp"

namespace heat {
namespace {

bool is_root() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

int rank_in_node() {
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return rank;
}

/// Gives each rank a GPU, or throws on all of them.
void require_gpus() {
  const std::string why = select_gpu(rank_in_node());
  int lacking = why.empty() ? 0 : 1;
  MPI_Allreduce(MPI_IN_PLACE, &lacking, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (lacking == 0) return;
  throw std::invalid_argument("--device needs a GPU: " + (why.empty() ? "a rank has none" : why));
}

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

/// Returns whether the answer is right.
bool solve(Solver& solver, const Options& options) {
  const Problem& problem = options.problem;
  if (is_root()) {
    std::printf("Heat equation on %ld^3 points, %dx%d ranks, on the %s\n", long{problem.size},
                solver.process_grid()[0], solver.process_grid()[1], options.device ? "GPU" : "CPU");
  }
  const double seconds = advance(solver, problem);
  const double error = solver.error(Problem::end_time);
  const bool right = error <= problem.tolerance();
  if (is_root()) {
    std::printf("%.3f ms a step\n", 1e3 * seconds);
    std::printf("error %.9f against the exact solution, tolerance %.9f: %s\n", error,
                problem.tolerance(), right ? "passed" : "FAILED");
  }
  return right;
}

/// For errors that all ranks get, as from the options and from gridloom's constructors.
int refuse(const std::exception& error) {
  if (is_root()) std::fprintf(stderr, "05_heat: %s\n", error.what());
  return 2;
}

int run(int argc, char** argv) {
  Options options;
  std::optional<Solver> solver;
  try {
    options = parse_options(argc, argv);
    if (options.help) {
      if (is_root()) std::puts(usage);
      return 0;
    }
    if (options.device) require_gpus();
    solver.emplace(options.problem, options.device ? gl::Memory::device : gl::Memory::host);
  } catch (const std::invalid_argument& error) {
    return refuse(error);
  } catch (const gl::Error& error) {
    return refuse(error);
  }
  return solve(*solver, options) ? 0 : 1;
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 1;
  try {
    status = heat::run(argc, argv);
  } catch (const std::exception& error) {
    // The other ranks may be waiting for this one.
    std::fprintf(stderr, "05_heat: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Finalize();
  return status;
}
