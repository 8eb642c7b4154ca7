#pragma once

#include "bench/backend.hpp"
#include "bench/contender.hpp"

namespace gridloom::cli {

/// Makes this rank late by that much in every cycle of `contender`. On a GPU it is the stream that
/// is late, and the host goes on.
void delay_cycles(Contender& contender, Backend& backend, int microseconds);

}  // namespace gridloom::cli
