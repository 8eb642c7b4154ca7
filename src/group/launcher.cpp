#include "group/launcher.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "group/group.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

constexpr const char* use_own_mpiexec = "Start it with the mpiexec of the MPI that it is linked to";

/// A variable that only a launcher sets, and only for the processes that it starts.
struct Clue {
  const char* launcher;
  const char* variable;
  enum { count, rank } holds = count;
  const char* only_with = nullptr;
  const char* never_with = nullptr;
  const char* remedy = use_own_mpiexec;

  /// How many processes it proves, or 0.
  [[nodiscard]] std::int64_t processes() const {
    const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
    if (!is_set(variable) || (only_with != nullptr && !is_set(only_with)) ||
        (never_with != nullptr && is_set(never_with))) {
      return 0;
    }
    const std::string_view text = std::getenv(variable);
    int value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) return 0;
    return std::int64_t{value} + (holds == rank ? 1 : 0);
  }
};

constexpr Clue torchrun{
    .launcher = "torchrun",
    .variable = "WORLD_SIZE",
    .only_with = "TORCHELASTIC_RUN_ID",
    .remedy =
        "Since torchrun does not start MPI, use Context.from_torch() in Python or a "
        "Bootstrap in C++, or start it with mpiexec or srun"};

// One launcher may start another, so the inner ones come first.
constexpr std::array clues{
    Clue{"Open MPI's mpiexec", "OMPI_COMM_WORLD_SIZE"},
    Clue{"MVAPICH's mpirun_rsh", "MV2_COMM_WORLD_SIZE"},
    Clue{"Hydra, the mpiexec of MPICH and Intel MPI,", "PMI_SIZE", Clue::count, "MPI_LOCALNRANKS"},
    Clue{"the mpiexec of PALS", "PALS_LOCAL_SIZE"},
    Clue{"the mpiexec of PALS", "PALS_RANKID", Clue::rank},
    Clue{"aprun", "ALPS_APP_PE", Clue::rank},
    Clue{"jsrun", "JSM_NAMESPACE_SIZE"},
    Clue{"flux run", "FLUX_JOB_SIZE"},
    // What the shell of `srun --pty` starts is not one of the step's tasks.
    Clue{.launcher = "srun",
         .variable = "SLURM_STEP_NUM_TASKS",
         .never_with = "SLURM_PTY_PORT",
         .remedy = "Start it with srun --mpi=pmix or --mpi=pmi2, whichever its MPI speaks, or with "
                   "that MPI's mpiexec"},
    Clue{.launcher = "a PMI launcher, such as the mpiexec of MPICH or Intel MPI (Hydra),",
         .variable = "PMI_SIZE",
         .never_with = "SLURM_PTY_PORT"},
    Clue{"a PMIx launcher", "PMIX_RANK", Clue::rank},
};

void check(const Clue& clue, int ranks) {
  if (clue.processes() <= ranks) return;
  fail(ErrorKind::invalid_state,
       "{} started this program as one of {}{} processes ({} = {}), but MPI sees only {}. {}. If "
       "the processes are meant to work apart, pass the communicator yourself",
       clue.launcher, clue.holds == Clue::rank ? "at least " : "", clue.processes(), clue.variable,
       std::getenv(clue.variable), ranks, clue.remedy);
}

}  // namespace

void require_all_processes(int ranks) {
  check(torchrun, ranks);
  // An mpiexec that works may have had srun start a daemon on each of more nodes than it uses.
  const auto started_them = [&](const Clue& clue) {
    return clue.holds == Clue::count && clue.processes() == ranks;
  };
  if (ranks > 1 && std::ranges::any_of(clues, started_them)) return;
  for (const Clue& clue : clues) check(clue, ranks);
}

void require_whole_job(MPI_Comm world) {
  if (!mpi_is_running() || world == MPI_COMM_NULL) return;  // Making the context says so.
  MPI_Comm parent = MPI_COMM_NULL;
  int ranks = 0;
  check_mpi(MPI_Comm_get_parent(&parent), "MPI_Comm_get_parent");
  check_mpi(MPI_Comm_size(world, &ranks), "MPI_Comm_size");
  if (parent == MPI_COMM_NULL) require_all_processes(ranks);
}

}  // namespace gridloom::group
