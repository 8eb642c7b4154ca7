#include "checkpoints.hpp"

#include <filesystem>
#include <limits>

#include "common/program.hpp"

namespace taylor_green {
namespace {

/// The subfolder, the step, and the problem's size, Reynolds number and time step.
constexpr int state_length = 5;
using State = std::array<double, state_length>;

}  // namespace

Checkpoints::Checkpoints(std::string folder, const Problem& problem)
    : folder_(std::move(folder)),
      problem_(problem),
      host_(MPI_COMM_WORLD, {.transport = gl::Transport::mpi}),
      on_root_(host_, {state_length}, {{0}, {is_root() ? state_length : 0}}) {}

void Checkpoints::begin() {
  on_root([&] {
    if (!std::filesystem::exists(state_path())) {
      std::filesystem::create_directories(folder_);
      lock();
    }
    // Another job may have written one just before the lock.
    if (std::filesystem::exists(state_path())) {
      throw Refusal(folder_ + " holds a checkpoint; add --restart, or choose another folder");
    }
  });
}

int Checkpoints::restore(Solver& solver) {
  on_root([&] {
    if (std::filesystem::exists(folder_)) lock();
  });
  State state{};
  on_all([&] { gl::load(host_, state_path(), on_root_, state); });
  MPI_Bcast(state.data(), state_length, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  const auto [slot, step, size, reynolds, dt] = state;
  if (!((slot == 0 || slot == 1) && step >= 0 && step <= std::numeric_limits<int>::max())) {
    throw Refusal(state_path() + " is damaged");
  }
  if (size != double(problem_.size) || reynolds != problem_.reynolds || dt != problem_.dt) {
    throw Refusal("the checkpoint in " + folder_ + " needs --size " + exactly(size) +
                  " --reynolds " + exactly(reynolds) + " --dt " + exactly(dt));
  }
  solver.load(slot_path(int(slot)));
  next_slot_ = 1 - int(slot);
  return int(step);
}

void Checkpoints::save(Solver& solver, int step) {
  on_root([&] { std::filesystem::create_directory(slot_path(next_slot_)); });
  solver.save(slot_path(next_slot_));
  const State state{double(next_slot_), double(step), double(problem_.size), problem_.reynolds,
                    problem_.dt};
  on_all([&] { gl::save(host_, state_path(), on_root_, state); });
  next_slot_ = 1 - next_slot_;
}

}  // namespace taylor_green
