// How options take their values. CLI11 would read 0100 as octal and know no units, so each value is
// parsed by <gridloom/parse.hpp> first, and handed on in its plainest spelling.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <gridloom/parse.hpp>

#include "support/typed_text.hpp"

namespace gridloom::cli {

/// `names` must be literals.
inline void allow_only(CLI::Option* option, const std::vector<std::string_view>& names) {
  const auto choose = [name = option->get_name(), names](std::string& text) {
    text = names[detail::parse_choice(name, text, names)];
    return std::string();
  };
  option->transform(CLI::Validator(choose, fmt::format("{{{}}}", fmt::join(names, ","))));
}

inline std::string plain_number(const std::string& name, bool is_whole, const std::string& text) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  const bool is_in_microseconds = name == "--delay" || name.ends_with("-time");
  if (is_in_microseconds || is_one_of({"--budget", "--seconds"})) {
    const double time = detail::parse_time(name, text, is_in_microseconds ? 1e-6 : 1);
    return fmt::format("{}", is_whole ? std::ceil(time) : time);
  }
  if (!is_whole) return fmt::format("{}", detail::parse_real(name, text));
  if (name.ends_with("-bytes")) return std::to_string(detail::parse_bytes(name, text));
  if (is_one_of({"--from", "--to", "--along", "--walls"})) {
    const std::string letter = TypedText(name, text).plain();
    if (letter == "x" || letter == "y" || letter == "z") return std::to_string(letter[0] - 'x');
  }
  return std::to_string(
      detail::parse_integer(name, text, {0, std::numeric_limits<std::int64_t>::max()}));
}

/// For every option of `command` and its subcommands that holds a number.
inline void parse_numbers_as_typed(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    const std::string type = option->get_type_name();
    const bool is_whole = type.starts_with("INT") || type.starts_with("UINT");
    if (!is_whole && !type.starts_with("FLOAT")) continue;
    option->transform([name = option->get_name(), is_whole](const std::string& text) {
      return plain_number(name, is_whole, text);
    });
  }
  for (CLI::App* subcommand : command.get_subcommands({})) parse_numbers_as_typed(*subcommand);
}

}  // namespace gridloom::cli
