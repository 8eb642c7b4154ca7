#include "support/json.hpp"

#include <tuple>

#include "support/fail.hpp"

namespace gridloom {
namespace {

using Json = nlohmann::json;

constexpr int deepest_nesting = 16;

/// A callback for the parser. Nesting costs it memory, and writing it back costs stack. This keeps
/// no value, because a parser with a callback takes quadratic time over a list that it keeps.
bool check_nesting(int depth, Json::parse_event_t event, const Json& /*value*/) {
  using Event = Json::parse_event_t;
  if (depth >= deepest_nesting && (event == Event::array_start || event == Event::object_start)) {
    refuse("it is nested more than {} deep", deepest_nesting);
  }
  return false;
}

}  // namespace

const Json& member(const Json& object, const char* name, bool (Json::*is_right)() const noexcept) {
  const auto found = object.find(name);
  if (found == object.end()) refuse("\"{}\" is missing", name);
  if (!((*found).*is_right)()) refuse("\"{}\" cannot be of type {}", name, found->type_name());
  return *found;
}

Json parse_document(std::string_view text, const JsonFormat& format) {
  if (text.find('\0') != std::string_view::npos) {
    refuse("it has zero bytes, so it is binary or UTF-16, and not UTF-8 text");
  }
  Json document;
  try {
    std::ignore = Json::parse(text, check_nesting);
    document = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse("it is not valid JSON: {}", message.substr(message.find("] ") + 2));
  }
  if (!document.contains("format") || document["format"] != format.name) {
    refuse("it is another kind of file, without \"format\": \"{}\"", format.name);
  }
  const auto version = member(document, "version", &Json::is_number).get<double>();
  if (version != format.version) {
    refuse("it has {}format version {}, and this Gridloom reads version {}",
           version > format.version ? "the newer " : "", version, format.version);
  }
  return document;
}

}  // namespace gridloom
