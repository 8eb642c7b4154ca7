#pragma once

#include <optional>
#include <string>

#include "lock.hpp"
#include "solver.hpp"

namespace taylor_green {

/// A folder with one of Gridloom's checkpoints, from which a run can go on with any number of ranks
/// and either kind of memory. One job at a time has the folder.
///
/// All members are collective.
class Checkpoints {
 public:
  Checkpoints(std::string folder, const Problem& problem)
      : folder_(std::move(folder)), problem_(problem) {}

  /// For a new run. Refuses a folder that holds a checkpoint already.
  void begin();
  /// Returns the step that the solver is now at.
  int restore(Solver& solver);
  void save(Solver& solver, int step) const;

 private:
  void lock() { lock_.emplace(path("lock"), folder_); }
  [[nodiscard]] std::string path(const std::string& name = "") const {
    return folder_ + "/" + name;
  }
  [[nodiscard]] bool holds(const std::string& name) const;
  /// Refuses a checkpoint of another problem, and returns `step`.
  [[nodiscard]] int checked_step(double step, double size, double reynolds, double dt) const;
  int restore_first_format(Solver& solver) const;

  std::string folder_;
  Problem problem_;
  std::optional<Lock> lock_;  ///< On rank 0.
};

}  // namespace taylor_green
