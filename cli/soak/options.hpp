#pragma once

#include <cstdint>
#include <optional>

#include <gridloom/options.hpp>

namespace gridloom::cli {

struct SoakOptions {
  /// The settings that neither this nor the environment fixes are drawn.
  ContextOptions context;
  std::optional<std::uint32_t> seed;
  /// The run ends with the episode that reaches either limit.
  std::optional<std::int64_t> exchanges;
  std::optional<int> seconds;
  /// The only episode to run.
  std::optional<int> episode;
};

}  // namespace gridloom::cli
