#pragma once

#include <cstdint>
#include <string_view>

namespace gridloom {

/// 64-bit FNV-1a, which unlike std::hash is the same in every process. Tuning files hold its
/// results, so it must never change.
constexpr std::uint64_t digest(std::string_view text) {
  std::uint64_t hash = 14695981039346656037U;
  for (const char c : text) hash = 1099511628211U * (hash ^ static_cast<unsigned char>(c));
  return hash;
}

}  // namespace gridloom
