#pragma once

#include <string>

namespace gridloom::io {

/// Refuses what XML or a list of names cannot hold: all but one line of UTF-8 that is not empty.
void check_plain_text(const char* name, const std::string& text);

}  // namespace gridloom::io
