#pragma once

#include <fstream>
#include <string>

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
  /// Keeps an earlier run's rows from before `first_step`, and drops those that are to be redone.
  History(std::string path, int first_step);

  void add(const Sample& sample);

 private:
  void flush();

  std::string path_;
  std::ofstream file_;
};

}  // namespace taylor_green
