#include "io/plain_text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/fail.hpp"

namespace gridloom::io {

void check_plain_text(const char* name, const std::string& text) {
  using Json = nlohmann::json;
  if (text.empty()) refuse("{} must not be empty", name);
  const std::string quoted = Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  const bool is_utf8 = Json::parse(quoted) == text;
  if (!is_utf8 || std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
    refuse("{}, {}, must be UTF-8 with no control characters", name, quoted);
  }
}

}  // namespace gridloom::io
