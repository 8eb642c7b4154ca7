// What `gridloom tune` prints.
#pragma once

#include <optional>
#include <string>

#include <gridloom/tune.hpp>

#include "bench/machine.hpp"

namespace gridloom::cli {

struct Findings {
  Extents extents;
  Memory memory;
  Machine machine;
  Tuning tuning{};
  /// If `tuning` was exhaustive, what the usual search found.
  std::optional<Tuning> search{};
};

/// Its time, or why it has none.
std::string fate_of(const Candidate& candidate);

std::string as_table(const Findings& findings);
std::string as_json(const Findings& findings);

}  // namespace gridloom::cli
