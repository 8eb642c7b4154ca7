#include "checkpoints.hpp"

#include <filesystem>
#include <limits>

#include "common/program.hpp"

namespace taylor_green {
namespace {

constexpr const char* manifest = "checkpoint.json";
/// What release 0.1 wrote in its place.
constexpr const char* first_manifest = "state.npy";

}  // namespace

void Checkpoints::begin() {
  const auto is_taken = [&] { return holds(manifest) || holds(first_manifest); };
  on_root([&] {
    if (!is_taken()) {
      std::filesystem::create_directories(folder_);
      lock();
    }
    // Another job may have written one just before the lock.
    if (is_taken()) {
      throw Refusal(folder_ + " holds a checkpoint; add --restart, or choose another folder");
    }
  });
}

int Checkpoints::restore(Solver& solver) {
  bool has_first_format = false;
  on_root([&] {
    if (std::filesystem::exists(folder_)) lock();
    has_first_format = !holds(manifest) && holds(first_manifest);
  });
  MPI_Bcast(&has_first_format, 1, MPI_CXX_BOOL, 0, MPI_COMM_WORLD);
  if (has_first_format) return restore_first_format(solver);

  const gl::Attributes attrs = on_all([&] { return gl::load(solver.context(), folder_, {}); });
  const auto number = [&](const std::string& name) {
    const gl::Attribute* value = attrs.contains(name) ? &attrs.at(name) : nullptr;
    if (const auto* real = std::get_if<double>(value)) return *real;
    if (const auto* whole = std::get_if<std::int64_t>(value)) return double(*whole);
    throw Refusal(path(manifest) + " has no number for \"" + name + "\"");
  };
  const int step = checked_step(number("step"), number("size"), number("reynolds"), number("dt"));
  solver.load(folder_);
  return step;
}

void Checkpoints::save(Solver& solver, int step) const {
  // With its closing slash, a folder may have any name, even one like a file's.
  solver.save(path(), {{"step", step},
                       {"size", problem_.size},
                       {"reynolds", problem_.reynolds},
                       {"dt", problem_.dt}});
}

bool Checkpoints::holds(const std::string& name) const {
  return std::filesystem::exists(path(name));
}

int Checkpoints::checked_step(double step, double size, double reynolds, double dt) const {
  if (!(step >= 0 && step <= std::numeric_limits<int>::max())) {
    throw Refusal("the checkpoint in " + folder_ + " is damaged: its step is " + exactly(step));
  }
  if (size != double(problem_.size) || reynolds != problem_.reynolds || dt != problem_.dt) {
    throw Refusal("the checkpoint in " + folder_ + " needs --size " + exactly(size) +
                  " --reynolds " + exactly(reynolds) + " --dt " + exactly(dt));
  }
  return int(step);
}

/// Five numbers, the first of which names the subfolder with the fields. Saves leave them alone, so
/// they serve until a new checkpoint is complete.
int Checkpoints::restore_first_format(Solver& solver) const {
  constexpr int length = 5;
  std::array<double, length> state{};
  on_all([&] {
    const gl::Context host(MPI_COMM_WORLD, {.transport = gl::Transport::mpi});
    const gl::Layout whole(host, {length}, {{0}, {is_root() ? length : 0}});
    gl::load(host, path(first_manifest), whole, state);
  });
  MPI_Bcast(state.data(), length, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  const auto [slot, step, size, reynolds, dt] = state;
  if (slot != 0 && slot != 1) throw Refusal(path(first_manifest) + " is damaged");
  const int first_step = checked_step(step, size, reynolds, dt);
  solver.load_files(path(exactly(slot)));
  return first_step;
}

}  // namespace taylor_green
