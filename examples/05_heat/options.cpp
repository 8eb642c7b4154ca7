#include "options.hpp"

#include <charconv>
#include <stdexcept>
#include <string>

namespace heat {
namespace {

int parse_count(const std::string& option, const std::string& text, int least) {
  const char* const text_end = text.data() + text.size();
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text_end, count);
  if (error != std::errc() || end != text_end || count < least) {
    throw std::invalid_argument(option + " needs a whole number from " + std::to_string(least) +
                                " up, not \"" + text + "\"");
  }
  return count;
}

}  // namespace

Options parse_options(int argc, const char* const* argv) {
  constexpr int fewest_points = 4;  // Fewer cannot hold the three half waves along z.
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string option = argv[i];
    const auto value = [&] { return i + 1 < argc ? argv[++i] : ""; };
    if (option == "--size") {
      options.problem.size = parse_count(option, value(), fewest_points);
    } else if (option == "--steps") {
      options.problem.steps = parse_count(option, value(), 1);
    } else if (option == "--device") {
      options.device = true;
    } else if (option == "--help" || option == "-h") {
      options.help = true;
    } else {
      throw std::invalid_argument("unknown option " + option + "\n" + usage);
    }
  }
  return options;
}

}  // namespace heat
