#pragma once

namespace gridloom::cli {

struct InfoOptions {
  bool json = false;
};

/// Describes the build, and the machine and environment of the root rank.
void print_info(const InfoOptions& options);

}  // namespace gridloom::cli
