// Values as people type them, for front ends, the command and the examples. It is not for programs,
// and may change in any release. docs/settings.md lists the spellings.
//
// Letter case, and surrounding spaces or quotes, never matter. A text that is wrong or ambiguous
// fails with `invalid_argument`, as in `NAME = "TEXT" is not valid: CAUSE`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string_view>

#include <gridloom/axes.hpp>
#include <gridloom/export.hpp>
#include <gridloom/options.hpp>

namespace gridloom::detail {

/// A longer text is refused unread.
inline constexpr std::size_t longest_text = 256;

/// Both ends are included.
struct Bounds {
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<int>::max();
};

/// A whole number, such as 100, 0100, +100, 1e2, 1_000 or 2^20.
GRIDLOOM_API std::int64_t parse_integer(std::string_view name, std::string_view text,
                                        Bounds bounds = {});

/// A finite number, such as 0.01, 1e-2, 1d-2 or 1/100.
GRIDLOOM_API double parse_real(std::string_view name, std::string_view text);

/// A size in bytes, such as 4096, 64M or 1.5 GiB. Every unit is a power of 1024.
GRIDLOOM_API std::int64_t parse_bytes(std::string_view name, std::string_view text,
                                      Bounds bounds = {});

/// A time that is not negative, such as 30s, 10min, 1h30m or 01:30:00. A bare number counts in
/// units of `unit` seconds, and so does the result.
GRIDLOOM_API double parse_time(std::string_view name, std::string_view text, double unit = 1);

/// One positive `int` for each axis, such as 64x32x16, 256^3 or (64, 32).
GRIDLOOM_API AxisList<int> parse_shape(std::string_view name, std::string_view text);

/// On or off, as in 1, on, yes or true.
GRIDLOOM_API bool parse_switch(std::string_view name, std::string_view text);

/// The index of the choice that `text` names. Hyphens, underscores and spaces do not matter, and a
/// few usual synonyms count, such as gpu for device. The error lists the choices.
GRIDLOOM_API int parse_choice(std::string_view name, std::string_view text,
                              std::span<const std::string_view> choices);
inline int parse_choice(std::string_view name, std::string_view text,
                        std::initializer_list<std::string_view> choices) {
  return parse_choice(name, text, std::span(choices.begin(), choices.size()));
}

/// Sets the field `name`, such as "memory", "transport" or "timeout", as its variable would.
GRIDLOOM_API void set_option(ContextOptions& options, std::string_view name, std::string_view text);

}  // namespace gridloom::detail
