#pragma once

#include <fstream>
#include <optional>
#include <string>

#include "lock.hpp"

namespace taylor_green {

struct Sample {
  int step;
  double time;
  double energy;
  double dissipation;
  double enstrophy;
};

/// A CSV file of samples, which rank 0 writes. All members are collective.
class History {
 public:
  /// For a run from `first` to `last_step`. A file that has rows must be this run's own, and is
  /// continued: its rows from `first` on are dropped, to be redone. Any other is refused untouched.
  History(std::string path, const Sample& first, int last_step);

  void add(const Sample& sample);

 private:
  void flush();

  std::string path_;
  std::optional<Lock> lock_;
  std::ofstream file_;
  std::string line_end_ = "\n";
};

}  // namespace taylor_green
