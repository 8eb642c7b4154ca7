#pragma once

#include <optional>
#include <string>

#include "lock.hpp"
#include "solver.hpp"

namespace taylor_green {

/// A folder from which a run can go on, with any number of ranks and either kind of memory.
///
/// The velocity goes to the subfolders 0 and 1 in turn, and then state.npy is replaced to name the
/// new one. That is a single step, so a crash at any moment leaves one complete checkpoint.
/// One job at a time has the folder.
///
/// All members are collective.
class Checkpoints {
 public:
  Checkpoints(std::string folder, const Problem& problem);

  /// For a new run. Refuses a folder that holds a checkpoint already.
  void begin();
  /// Returns the step that the solver is now at.
  int restore(Solver& solver);
  void save(Solver& solver, int step);

 private:
  void lock() { lock_.emplace(folder_ + "/lock", folder_); }
  [[nodiscard]] std::string state_path() const { return folder_ + "/state.npy"; }
  [[nodiscard]] std::string slot_path(int slot) const {
    return folder_ + "/" + std::to_string(slot);
  }

  std::string folder_;
  Problem problem_;
  gl::Context host_;
  gl::Layout on_root_;
  std::optional<Lock> lock_;  ///< On rank 0.
  int next_slot_ = 0;
};

}  // namespace taylor_green
