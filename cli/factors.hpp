#pragma once

#include <charconv>
#include <string_view>
#include <vector>

namespace gridloom::cli {

inline constexpr std::size_t longest_factors = 64;

/// The positive numbers in "4x5x6", or none if it spells anything else or is too long.
inline std::vector<int> factors_of(std::string_view text) {
  if (text.size() > longest_factors) return {};
  std::vector<int> factors;
  while (true) {
    const std::string_view word = text.substr(0, text.find('x'));
    const char* const word_end = word.data() + word.size();
    int factor = 0;
    const auto [end, error] = std::from_chars(word.data(), word_end, factor);
    if (error != std::errc() || end != word_end || factor < 1) return {};
    factors.push_back(factor);
    if (word.size() == text.size()) return factors;
    text.remove_prefix(word.size() + 1);
  }
}

}  // namespace gridloom::cli
