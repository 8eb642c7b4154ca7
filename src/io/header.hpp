// The start of a .npy file: a magic string, a version, a length, and a Python dictionary that long.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <gridloom/io.hpp>

namespace gridloom::io {

inline constexpr std::string_view magic = "\x93NUMPY";

/// NumPy's own default limit. The dictionary of an array that can be loaded needs under 200 bytes.
inline constexpr std::int64_t max_dictionary_bytes = 10000;
inline constexpr std::int64_t max_header_bytes = 12 + max_dictionary_bytes;

struct Header {
  FileInfo info;
  bool swapped = false;  ///< Whether the byte order is the opposite of this machine's.
  std::int64_t data_offset = 0;
  std::int64_t data_bytes = 0;  ///< At most 2^62.
};

/// A header of version 1.0 for this machine's byte order, padded to a multiple of 64 bytes.
std::string format_header(const FileInfo& info);

/// `start` is a file's first `max_header_bytes`, or all of a shorter one. Any bytes at all give a
/// header or an Error with a message in ASCII, in one pass.
Header parse_header(std::string_view start);

}  // namespace gridloom::io
