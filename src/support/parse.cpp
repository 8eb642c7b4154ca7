#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include <gridloom/parse.hpp>

#include "support/typed_text.hpp"

namespace gridloom::detail {
namespace {

/// The largest magnitude below which a double holds every whole number.
constexpr double exact_limit = 0x1p53;

constexpr std::string_view comma_cause =
    "a comma may mark thousands or decimals, so write a number as 1000 or 1.5";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Reads the numbers and words of a text from left to right, and skips the spaces between them.
class Scanner {
 public:
  Scanner(std::string_view name, std::string_view text) : text_(name, text) {
    const std::string& plain = text_.plain();
    if (plain.empty()) refuse("it is empty");
    // from_chars takes neither the digit separators of Python and C++, nor Fortran's exponent.
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const bool follows_digit = i > 0 && (is_digit(plain[i - 1]) || plain[i - 1] == '.');
      const char next = plain[i + 1];
      if (follows_digit && is_digit(next) && (plain[i] == '_' || plain[i] == '\'')) continue;
      const bool is_exponent = follows_digit && plain[i] == 'd' && i + 1 < plain.size() &&
                               plain.find_first_not_of("+-0123456789", i + 1) == std::string::npos;
      rest_ += is_exponent ? 'e' : plain[i];
    }
  }

  [[nodiscard]] const std::string& rest() const { return rest_; }
  [[noreturn]] void refuse(std::string_view cause) const { text_.refuse(cause); }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    advance(prefix.size());
    return true;
  }

  std::string word() {
    std::string letters = rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    advance(letters.size());
    return letters;
  }

  double number() {
    take("+");
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) refuse("the number is out of range");
    if (error != std::errc()) {
      refuse(rest_.empty() ? "a number is missing at its end"
                           : fmt::format("\"{}\" is not a number", rest_));
    }
    if (!std::isfinite(value)) refuse("the number must be finite");
    advance(end - rest_.data());
    return value + 0.0;  // Never -0.
  }

  /// A number that may also be written as 0x100, 2^20 or 1/300.
  double expression() {
    if (std::uint64_t value = 0; take("0x")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, 16);
      if (error != std::errc()) refuse("0x needs hexadecimal digits");
      advance(end - rest_.data());
      return static_cast<double>(value);
    }
    double value = number();
    if (take("^")) {
      value = std::copysign(std::pow(std::abs(value), number()), value);
    } else if (take("/")) {
      value /= number();
    }
    if (!std::isfinite(value)) refuse("the number must be finite");
    return value;
  }

  /// Refuses 1.000, which is one or a thousand, by country.
  void check_point() const {
    const std::size_t point = rest_.find_first_not_of("+0123456789");
    if (point > 0 && point <= 3 && rest_[0] != '0' && rest_.size() == point + 4 &&
        rest_[point] == '.' && std::all_of(rest_.end() - 3, rest_.end(), is_digit)) {
      refuse("the point may mark thousands or decimals, so write the number without it");
    }
  }

  [[nodiscard]] std::int64_t whole(double value, Bounds bounds) const {
    if (value != std::floor(value)) refuse("it must be a whole number");
    if (std::abs(value) >= exact_limit || static_cast<std::int64_t>(value) < bounds.least ||
        static_cast<std::int64_t>(value) > bounds.most) {
      refuse(fmt::format("it must be from {} to {}", bounds.least,
                         std::min(bounds.most, static_cast<std::int64_t>(exact_limit) - 1)));
    }
    return static_cast<std::int64_t>(value);
  }

  void finish() const {
    if (rest_.starts_with(',')) refuse(comma_cause);
    if (!rest_.empty()) refuse(fmt::format("\"{}\" is left over after the number", rest_));
  }

 private:
  void advance(std::size_t length) { rest_ = std::string(trimmed(rest_.substr(length))); }

  TypedText text_;
  std::string rest_;
};

double bytes_in(const std::string& unit, const Scanner& scanner) {
  if (is_one_of(unit, {"", "b", "byte", "bytes"})) return 1;
  const std::size_t power = std::string_view("kmgt").find(unit[0]);
  if (power == std::string_view::npos || !is_one_of(unit.substr(1), {"", "b", "i", "ib"})) {
    scanner.refuse(fmt::format("\"{}\" is not one of the units B, KiB, MiB, GiB and TiB", unit));
  }
  return std::pow(1024.0, static_cast<double>(power + 1));
}

double microseconds_in(const std::string& unit, const Scanner& scanner) {
  if (is_one_of(unit, {"us", "usec", "microsecond", "microseconds"})) return 1;
  if (is_one_of(unit, {"ms", "msec", "millisecond", "milliseconds"})) return 1e3;
  if (is_one_of(unit, {"s", "sec", "secs", "second", "seconds"})) return 1e6;
  if (is_one_of(unit, {"m", "min", "mins", "minute", "minutes"})) return 60e6;
  if (is_one_of(unit, {"h", "hr", "hrs", "hour", "hours"})) return 3600e6;
  if (is_one_of(unit, {"d", "day", "days"})) return 86400e6;
  if (unit.empty()) scanner.refuse("each of its parts needs a unit, as in 1h30m");
  scanner.refuse(fmt::format("\"{}\" is not one of the units us, ms, s, min, h and d", unit));
}

/// HOURS:MINUTES:SECONDS, which may follow DAYS- as in Slurm.
double clock_seconds(Scanner& scanner) {
  double hours = scanner.number();
  if (scanner.take("-")) hours = 24 * hours + scanner.number();
  double seconds = hours;
  for (int part = 0; part < 2; ++part) {
    if (!scanner.take(":")) {
      scanner.refuse("two parts may mean hours or minutes, so write three, as in 01:30:00");
    }
    const double sixtieths = scanner.number();
    if (hours < 0 || sixtieths < 0) scanner.refuse("it must not be negative");
    seconds = 60 * seconds + sixtieths;
  }
  return seconds;
}

/// Whether commas stand between axes, as in (64, 32), and not within a number, as in 1,024.
bool commas_separate_axes(std::string_view text) {
  const std::size_t comma = text.find(',');
  const bool is_thousands =
      comma <= 2 && text.size() == comma + 4 && std::all_of(text.end() - 3, text.end(), is_digit);
  return !is_thousands && text.find_first_of("x*^") == std::string_view::npos;
}

std::string without_separators(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return letters;
}

constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"automatic", "auto"}, {"default", "auto"}, {"cpu", "host"},    {"gpu", "device"},
    {"cuda", "device"},    {"rccl", "nccl"},    {"on", "always"},   {"off", "never"},
    {"yes", "always"},     {"no", "never"},     {"true", "always"}, {"false", "never"},
    {"1", "always"},       {"0", "never"}};

}  // namespace

std::int64_t parse_integer(std::string_view name, std::string_view text, Bounds bounds) {
  Scanner scanner(name, text);
  scanner.check_point();
  const double value = scanner.expression();
  if (is_one_of(scanner.rest(), {"k", "m", "g"})) {
    scanner.refuse("in a count, K may mean 1000 or 1024, so write the number out");
  }
  scanner.finish();
  return scanner.whole(value, bounds);
}

double parse_real(std::string_view name, std::string_view text) {
  Scanner scanner(name, text);
  const double value = scanner.expression();
  scanner.finish();
  return value;
}

std::int64_t parse_bytes(std::string_view name, std::string_view text, Bounds bounds) {
  Scanner scanner(name, text);
  scanner.check_point();
  const double count = scanner.expression();
  const double unit = bytes_in(scanner.word(), scanner);
  scanner.finish();
  return scanner.whole(unit > 1 && count * unit > 1 ? std::round(count * unit) : count * unit,
                       bounds);
}

double parse_time(std::string_view name, std::string_view text, double unit) {
  Scanner scanner(name, text);
  double microseconds = 0;
  if (scanner.rest().find(':') != std::string::npos) {
    microseconds = 1e6 * clock_seconds(scanner);
  } else {
    bool is_first = true;
    do {
      const double count = scanner.expression();
      if (count < 0) scanner.refuse("it must not be negative");
      if (is_first && scanner.rest().empty()) return count;
      if (scanner.rest().starts_with(',')) scanner.refuse(comma_cause);
      microseconds += count * microseconds_in(scanner.word(), scanner);
      is_first = false;
    } while (!scanner.rest().empty());
  }
  scanner.finish();
  if (!std::isfinite(microseconds)) scanner.refuse("the number must be finite");
  return microseconds / (1e6 * unit);
}

AxisList<int> parse_shape(std::string_view name, std::string_view text) {
  Scanner scanner(name, text);
  const std::string_view closing = scanner.take("(") ? ")" : scanner.take("[") ? "]" : "";
  const bool takes_commas = !closing.empty() || commas_separate_axes(scanner.rest());
  // A space is no separator, since 1 024 is also one number.
  const auto take_separator = [&] {
    return scanner.take("x") || scanner.take("*") || (takes_commas && scanner.take(","));
  };
  AxisList<int> shape;
  do {
    scanner.check_point();
    const auto size = static_cast<int>(scanner.whole(scanner.number(), {.least = 1}));
    const std::int64_t axes = scanner.take("^") ? scanner.whole(scanner.number(), {.least = 1}) : 1;
    if (shape.size() + axes > max_axes) {
      scanner.refuse(
          fmt::format("it has {} axes, but the limit is {}", shape.size() + axes, max_axes));
    }
    for (int axis = 0; axis < axes; ++axis) shape.push_back(size);
  } while (take_separator());
  if (!scanner.take(closing)) scanner.refuse(fmt::format("\"{}\" is missing", closing));
  if (!scanner.rest().empty() && is_digit(scanner.rest()[0])) {
    scanner.refuse("write x between the axes, as in 64x32");
  }
  scanner.finish();
  return shape;
}

bool parse_switch(std::string_view name, std::string_view text) {
  const TypedText typed(name, text);
  const std::string& word = typed.plain();
  if (is_one_of(word, {"1", "on", "y", "yes", "t", "true", ".true.", "enable", "enabled"})) {
    return true;
  }
  if (is_one_of(word, {"0", "off", "n", "no", "f", "false", ".false.", "disable", "disabled"})) {
    return false;
  }
  typed.refuse("it is neither on nor off");
}

int parse_choice(std::string_view name, std::string_view text,
                 std::span<const std::string_view> choices) {
  const TypedText typed(name, text);
  const auto find = [&](std::string_view word) {
    return std::ranges::find(choices, word, without_separators);
  };
  const std::string word = without_separators(typed.plain());
  auto found = find(word);
  for (const auto& [synonym, meaning] : synonyms) {
    if (found == choices.end() && word == synonym && word == typed.plain()) found = find(meaning);
  }
  if (found == choices.end()) {
    typed.refuse(fmt::format("the valid values are: {}", fmt::join(choices, ", ")));
  }
  return static_cast<int>(found - choices.begin());
}

}  // namespace gridloom::detail
