#pragma once

#include <cstdint>

#include "support/dice.hpp"

namespace gridloom::cli {

/// Calls so far. All but the bytes are the same on all ranks.
struct Tally {
  std::int64_t transposes = 0;
  std::int64_t halos = 0;
  std::int64_t started = 0;
  std::int64_t networked = 0;
  std::int64_t ffts = 0;
  std::int64_t plans = 0;
  std::int64_t checked_bytes = 0;

  [[nodiscard]] std::int64_t exchanges() const { return transposes + halos; }
};

/// Collective. Makes a few random plans, and calls them in random mixes with no barrier in between.
/// A wrong cell goes to `testing::harness`.
void run_episode(const Context& context, testing::Dice& dice, Tally& tally);

}  // namespace gridloom::cli
