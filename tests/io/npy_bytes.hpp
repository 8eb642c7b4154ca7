// Files as the format's specification describes them, made without the library.
#pragma once

#include <string>

namespace gridloom::testing {

inline std::string npy_header(const std::string& dictionary, int version = 1) {
  std::string header = std::string("\x93NUMPY") + static_cast<char>(version) + '\0';
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::string text = dictionary;
  while ((header.size() + length_bytes + text.size() + 1) % 64 != 0) text += ' ';
  text += '\n';
  for (std::size_t i = 0; i < length_bytes; ++i) header += static_cast<char>(text.size() >> 8 * i);
  return header + text;
}

inline std::string npy_dictionary(const std::string& descr, bool fortran,
                                  const std::string& shape) {
  return "{'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }";
}

}  // namespace gridloom::testing
