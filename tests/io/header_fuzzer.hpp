#pragma once

#include <string_view>

namespace gridloom::testing {

/// Returns whether the parser accepts `bytes`, and aborts if it breaks a promise either way.
bool probe_header(std::string_view bytes);

}  // namespace gridloom::testing
