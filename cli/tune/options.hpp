#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gridloom/tune.hpp>

namespace gridloom::cli {

struct TuneCommand {
  std::string size = "256";
  /// Each is a kind, and perhaps a weight, as in "halo:4".
  std::vector<std::string> work{"transpose"};
  std::vector<std::string> grids;
  std::string order = "natural";
  std::string buffers = "array";
  std::int64_t element_bytes = 8;
  std::int64_t width = 1;
  int fields = 1;
  bool single = false;
  TuneOptions tuning;
  bool json = false;
};

}  // namespace gridloom::cli
