#pragma once

#include "tune/options.hpp"

namespace gridloom::cli {

/// Collective. Tunes, with progress on standard error, and prints the ranking.
void run_tuner(const TuneCommand& command);

}  // namespace gridloom::cli
