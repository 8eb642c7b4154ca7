#include "arguments.hpp"

#include <cstring>

namespace gridloom::c {

void read_struct(const char* name, std::span<const std::byte> theirs, std::span<std::byte> ours) {
  for (std::size_t at = ours.size(); at < theirs.size(); ++at) {
    if (theirs[at] == std::byte{0}) continue;
    throw Refusal(ErrorKind::unsupported,
                  fmt::format("{} sets a field at byte {}, but in this version of the library the "
                              "struct has only {} bytes",
                              name, at, ours.size()));
  }
  std::memcpy(ours.data(), theirs.data(), std::min(theirs.size(), ours.size()));
}

void write_struct(std::span<std::byte> theirs, std::span<const std::byte> ours) {
  std::memset(theirs.data(), 0, theirs.size());
  std::memcpy(theirs.data(), ours.data(), std::min(theirs.size(), ours.size()));
}

}  // namespace gridloom::c
