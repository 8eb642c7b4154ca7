// Environment variables. One that is empty counts as not set.
#pragma once

#include <cstdlib>
#include <string_view>
#include <vector>

#include <gridloom/parse.hpp>

namespace gridloom::cudecomp {

/// Without the spaces, quotes or line end that a script may have left around it.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view around = " \t\r\n\"'";
  text.remove_suffix(text.size() - (text.find_last_not_of(around) + 1));
  return text.empty() ? text : text.substr(text.find_first_not_of(around));
}

inline std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return trimmed(value != nullptr ? value : "");
}

inline bool is_set(const char* name) { return !variable(name).empty(); }

inline bool is_on(const char* name) {
  return is_set(name) && detail::parse_switch(name, variable(name));
}

/// What lies between the commas of `list`, unless that is nothing.
inline std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    const std::size_t comma = list.find(',');
    const std::string_view item = trimmed(list.substr(0, comma));
    if (!item.empty()) items.push_back(item);
    list.remove_prefix(comma == std::string_view::npos ? list.size() : comma + 1);
  }
  return items;
}

}  // namespace gridloom::cudecomp
