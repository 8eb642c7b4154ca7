// The host's address space, and the limits on it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/descriptor.hpp"
#include "support/integer.hpp"

namespace gridloom::symmetric {

inline constexpr std::int64_t huge_page = 2 * mib;

/// Sets addresses aside, aligned to a huge page. Returns null if there are not that many.
std::byte* reserve_addresses(std::int64_t bytes);
void release_addresses(std::byte* address, std::int64_t bytes) noexcept;

/// Maps `file` at addresses that were set aside. An error names the limit that was met.
void map_file(std::byte* address, std::int64_t bytes, const Descriptor& file);
/// The addresses stay set aside.
void unmap_file(std::byte* address, std::int64_t bytes) noexcept;

}  // namespace gridloom::symmetric
