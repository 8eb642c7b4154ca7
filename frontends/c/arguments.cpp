#include "arguments.hpp"

#include <cstring>

namespace gridloom::c {

std::size_t stated_size(const char* name, const void* theirs) {
  constexpr std::size_t beyond_belief = 4096;
  const std::size_t size = required(name, static_cast<const std::size_t*>(theirs));
  if (size < sizeof size || size % sizeof(int) != 0 || size > beyond_belief) {
    refuse("{}->size = {} must be the size of the struct", name, size);
  }
  return size;
}

void read_struct(const char* name, const void* theirs, std::span<std::byte> ours) {
  const std::span given(static_cast<const std::byte*>(theirs), stated_size(name, theirs));
  for (std::size_t at = ours.size(); at < given.size(); ++at) {
    if (given[at] == std::byte{0}) continue;
    throw Refusal(ErrorKind::unsupported,
                  fmt::format("{} sets a field at byte {}, but in this version of the library the "
                              "struct has only {} bytes",
                              name, at, ours.size()));
  }
  std::memcpy(ours.data(), given.data(), std::min(given.size(), ours.size()));
}

void write_struct(const char* name, void* theirs, std::span<const std::byte> ours) {
  const std::size_t size = stated_size(name, theirs);
  std::memset(theirs, 0, size);
  std::memcpy(theirs, ours.data(), std::min(size, ours.size()));
  std::memcpy(theirs, &size, sizeof size);
}

}  // namespace gridloom::c
