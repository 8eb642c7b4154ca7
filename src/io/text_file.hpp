// The small files of text that describe .npy files.
#pragma once

#include <string>

namespace gridloom::io {

/// Refuses what such a file cannot hold as it is: anything but one line of UTF-8, and empty text.
void check_plain_text(const char* name, const std::string& text);

/// The new file takes the place of an old one only once it is complete and on storage.
void replace_text(const std::string& path, const std::string& text);

}  // namespace gridloom::io
