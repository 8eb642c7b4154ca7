// From the config and options that a program gives, to the config that it gets.
#pragma once

#include "arguments.hpp"
#include "team.hpp"

namespace gridloom::cudecomp {

Config default_config();
AutotuneOptions default_options();

/// Collective, and fails on all ranks or on none. Checks the arguments, resolves the rank order and
/// tunes what is left open. `options` may be null.
Config settle(Team& team, const Config* given, const AutotuneOptions* options);

}  // namespace gridloom::cudecomp
