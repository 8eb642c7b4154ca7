#pragma once

#include <string>
#include <vector>

namespace gridloom::detail {

struct Component {
  std::string name;
  bool built = false;
  bool usable = false;
  std::string detail;  ///< A version, or the reason why it cannot be used.
};

/// What this build has, and what of it works in this process. Call it after MPI_Init.
std::vector<Component> inventory();

}  // namespace gridloom::detail
