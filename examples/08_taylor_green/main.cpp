// The Taylor-Green vortex: one large eddy that decays into turbulence, by a pseudo-spectral method
// on CPUs or GPUs. Start reading at Solver::step.
//
//   mpirun -n 4 08_taylor_green --size 256 --end 10 --csv run.csv --checkpoint run --device
#include <cmath>
#include <cstdio>
#include <optional>

#include "checkpoints.hpp"
#include "common/program.hpp"
#include "history.hpp"
#include "solver.hpp"

namespace taylor_green {
namespace {

constexpr const char* usage = R"([OPTION]...
  --size POINTS             along each side (64)
  --reynolds NUMBER         (1600)
  --dt TIME                 the time step (0.01)
  --end TIME                (2)
  --csv FILE                for the energy, dissipation and enstrophy
  --sample-every STEPS      (5)
  --checkpoint FOLDER       written at intervals, and at the end
  --checkpoint-every STEPS  (100)
  --restart                 go on from the checkpoint
  --device                  run on GPUs)";

struct Options {
  explicit Options(Arguments& arguments)
      : problem{.size = arguments.side("--size", 64, 4),
                .reynolds = arguments.positive("--reynolds", 1600),
                .dt = arguments.positive("--dt", 0.01)},
        csv(arguments.text("--csv")),
        sample_every(arguments.count("--sample-every", 5, 1)),
        checkpoint(arguments.text("--checkpoint")),
        checkpoint_every(arguments.count("--checkpoint-every", 100, 1)),
        restart(arguments.flag("--restart")),
        device(arguments.flag("--device")) {
    const double steps = std::ceil(arguments.positive("--end", 2) / problem.dt - 1e-6);
    arguments.finish();
    if (steps > 1e9) throw Refusal("--end and --dt make more than a billion steps");
    if (restart && checkpoint.empty()) throw Refusal("--restart needs --checkpoint FOLDER");
    last_step = int(steps);
  }

  Problem problem;
  std::string csv;
  int sample_every;
  std::string checkpoint;
  int checkpoint_every;
  bool restart;
  bool device;
  int last_step;
};

Sample take_sample(Solver& solver, const Problem& problem, int step) {
  constexpr double initial_energy = 0.125;
  const auto [energy, enstrophy] = solver.measure();
  if (!(energy < 1.001 * initial_energy)) {
    throw Refusal("the energy has grown by step " + std::to_string(step) + "; lower --dt");
  }
  return {step, step * problem.dt, energy, 2 * problem.viscosity() * enstrophy, enstrophy};
}

/// Prints the first sample, the last, and one every few seconds.
class Progress {
 public:
  Progress(int first_step, int last_step) : first_step_(first_step), last_step_(last_step) {}

  void show(const Sample& sample) {
    const int done = sample.step - first_step_;
    const int left = last_step_ - sample.step;
    if (!is_root() || (done > 0 && left > 0 && MPI_Wtime() < shown_at_ + 2)) return;
    shown_at_ = MPI_Wtime();
    std::printf("  t = %6.3f  energy %.11f  dissipation %.8f  enstrophy %.9f", sample.time,
                sample.energy, sample.dissipation, sample.enstrophy);
    const double pace = done > 0 ? (shown_at_ - began_at_) / done : 0;
    if (done > 0 && left > 0) std::printf("  %.0f s left", pace * left);
    if (done > 0 && left == 0) std::printf("\n%.3f ms a step", 1e3 * pace);
    std::puts("");
    std::fflush(stdout);
  }

 private:
  int first_step_;
  int last_step_;
  double began_at_ = MPI_Wtime();
  double shown_at_ = 0;
};

int simulate(Arguments& arguments) {
  const Options options(arguments);
  const Problem& problem = options.problem;
  const gl::Memory memory = choose_memory(options.device, Gpu<Kernel>::select);
  Solver solver = on_all([&] { return Solver(problem, memory); });

  int first_step = 0;
  std::optional<Checkpoints> checkpoints;
  if (!options.checkpoint.empty()) {
    checkpoints.emplace(options.checkpoint, problem);
    if (options.restart) {
      first_step = checkpoints->restore(solver);
    } else {
      checkpoints->begin();
    }
  }
  if (first_step > options.last_step) {
    throw Refusal("--end is before the checkpoint's t = " + exactly(first_step * problem.dt));
  }
  std::optional<History> history;
  if (!options.csv.empty()) {
    history.emplace(options.csv, take_sample(solver, problem, first_step), options.last_step);
  }

  if (is_root()) {
    std::printf("Taylor-Green vortex at Re %g on %ld^3 points, %dx%d ranks, on the %s\n",
                problem.reynolds, long{problem.size}, solver.process_grid()[0],
                solver.process_grid()[1], options.device ? "GPU" : "CPU");
  }
  Progress progress(first_step, options.last_step);
  for (int step = first_step; step <= options.last_step; ++step) {
    const bool is_new = step > first_step;
    const auto is_due = [&](int every) { return step % every == 0 || step == options.last_step; };
    if (is_new) solver.step();
    const bool saves = checkpoints && is_new && is_due(options.checkpoint_every);
    // Sampling first keeps a run that has blown up from replacing a good checkpoint.
    if (!is_new || saves || is_due(options.sample_every)) {
      const Sample sample = take_sample(solver, problem, step);
      if (history) history->add(sample);
      progress.show(sample);
    }
    if (saves) checkpoints->save(solver, step);
  }
  return 0;
}

}  // namespace
}  // namespace taylor_green

int main(int argc, char** argv) {
  return example::run_program("08_taylor_green", taylor_green::usage, argc, argv,
                              taylor_green::simulate);
}
