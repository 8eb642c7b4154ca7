#include "group/launcher.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <string>
#include <utility>
#include <vector>

#include <gridloom/error.hpp>

namespace gridloom::group {
namespace {

/// The error when MPI sees `ranks`, and the environment has nothing but `variables`.
std::string error_with(std::vector<std::string> variables, int ranks = 1) {
  std::vector<char*> list(variables.size() + 1);
  for (std::size_t i = 0; i < variables.size(); ++i) list[i] = variables[i].data();
  char** const real = std::exchange(environ, list.data());
  std::string message;
  try {
    require_all_processes(ranks);
  } catch (const Error& error) {
    message = error.what();
  }
  environ = real;
  return message;
}

TEST(Launchers, OneThatMpiDidNotHearIsNamedWithARemedy) {
  struct Case {
    std::vector<std::string> variables;
    const char* launcher;
    const char* remedy;
  };
  for (const auto& [variables, launcher, remedy] : std::vector<Case>{
           {{"TORCHELASTIC_RUN_ID=none", "WORLD_SIZE=4"}, "torchrun", "mpiexec"},
           {{"SLURM_STEP_NUM_TASKS=4"}, "srun", "--mpi=pmix"},
           {{"SLURM_STEP_NUM_TASKS=4", "PMI_SIZE=4"}, "srun", "--mpi=pmix"},
           {{"SLURM_STEP_NUM_TASKS=2", "PMI_SIZE=8", "MPI_LOCALNRANKS=4"}, "Hydra", "linked to"},
           {{"OMPI_COMM_WORLD_SIZE=2"}, "Open MPI", "linked to"},
           {{"PMI_SIZE=2"}, "Hydra", "linked to"},
           {{"PALS_RANKID=1", "PALS_LOCAL_SIZE=1"}, "PALS", "linked to"},
           {{"PMIX_RANK=3"}, "PMIx", "linked to"}}) {
    const std::string message = error_with(variables);
    EXPECT_NE(message.find(launcher), std::string::npos) << launcher << ": " << message;
    EXPECT_NE(message.find(remedy), std::string::npos) << launcher << ": " << message;
  }
  EXPECT_NE(error_with({"OMPI_COMM_WORLD_SIZE=2", "TORCHELASTIC_RUN_ID=1", "WORLD_SIZE=8"}, 2), "");
}

TEST(Launchers, ASoundJobPasses) {
  EXPECT_EQ(error_with({}), "");
  EXPECT_EQ(error_with({"SLURM_NTASKS=64", "SLURM_PROCID=0", "WORLD_SIZE=8", "RANK=3"}), "");
  EXPECT_EQ(error_with({"SLURM_STEP_NUM_TASKS=8", "SLURM_PTY_PORT=4000"}), "");
  EXPECT_EQ(error_with({"SLURM_STEP_NUM_TASKS=", "PMI_SIZE=4x", "PMIX_RANK=0"}), "");
  EXPECT_EQ(error_with({"SLURM_STEP_NUM_TASKS=4", "PMIX_RANK=3"}, 4), "");
  EXPECT_EQ(error_with({"SLURM_STEP_NUM_TASKS=7", "OMPI_COMM_WORLD_SIZE=2"}, 2), "");
}

}  // namespace
}  // namespace gridloom::group
