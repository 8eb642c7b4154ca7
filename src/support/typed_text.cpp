#include "support/typed_text.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <gridloom/parse.hpp>

#include "support/fail.hpp"

namespace gridloom {
namespace {

/// What editors and documents put for ASCII.
constexpr std::pair<std::string_view, std::string_view> equivalents[] = {
    {"\uFEFF", ""},  {"\u200B", ""},  {"\u00A0", " "}, {"\u2009", " "}, {"\u202F", " "},
    {"\u2018", "'"}, {"\u2019", "'"}, {"\u201C", "'"}, {"\u201D", "'"}, {"\"", "'"},
    {"\u2212", "-"}, {"\u2013", "-"}, {"×", "x"},      {"**", "^"},     {"²", "^2"},
    {"³", "^3"},     {"⁴", "^4"},     {"⁵", "^5"},     {"\u00B5", "u"}, {"\u03BC", "u"}};

std::string in_lower_ascii(std::string_view text) {
  std::string lower;
  while (!text.empty()) {
    const auto* const pair =
        std::ranges::find_if(equivalents, [&](auto& p) { return text.starts_with(p.first); });
    if (pair != std::end(equivalents)) {
      lower += pair->second;
      text.remove_prefix(pair->first.size());
    } else {
      // Not std::tolower, which follows the program's locale.
      lower += text[0] >= 'A' && text[0] <= 'Z' ? static_cast<char>(text[0] - 'A' + 'a') : text[0];
      text.remove_prefix(1);
    }
  }
  return lower;
}

std::string with_visible_controls(std::string_view text) {
  std::string visible;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    visible += code < ' ' ? fmt::format("\\x{:02x}", code) : std::string(1, c);
  }
  return visible;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\n\v\f\r";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

TypedText::TypedText(std::string_view name, std::string_view text) : name_(name), text_(text) {
  if (text.size() > detail::longest_text) {
    gridloom::refuse("{} has {} characters, but the limit is {}", name, text.size(),
                     detail::longest_text);
  }
  const std::string lower = in_lower_ascii(text);
  std::string_view value = trimmed(std::string_view(lower).substr(0, lower.find(" #")));
  while (value.size() > 1 && value.front() == '\'' && value.back() == '\'') {
    value = trimmed(value.substr(1, value.size() - 2));
  }
  plain_ = value;
}

void TypedText::refuse(std::string_view cause) const {
  gridloom::refuse("{} = \"{}\" is not valid: {}", name_, with_visible_controls(text_), cause);
}

}  // namespace gridloom
