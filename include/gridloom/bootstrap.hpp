#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gridloom {

/// How the ranks of a context find each other without MPI.
struct Bootstrap {
  int rank = 0;
  int size = 1;

  /// Takes this rank's bytes, and returns those of all ranks, by rank. Their lengths may differ,
  /// and it may pad them at the end. The context's constructor calls it once, and does not keep it.
  std::function<std::vector<std::string>(const std::string& mine)> all_gather{};

  /// A promise that all ranks are on one host. It spares the constructor starting UCX, which it
  /// otherwise must do before it knows where they are.
  bool one_host = false;
};

}  // namespace gridloom
