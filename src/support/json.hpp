// Reads the library's own JSON files, which people and their tools may have changed.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace gridloom {

/// What a document's members "format" and "version" must be.
struct JsonFormat {
  const char* name;
  int version;
};

/// Refuses any other text, and says why.
nlohmann::json parse_document(std::string_view text, const JsonFormat& format);

/// Refuses a member that is missing, or of which `is_right` is false.
const nlohmann::json& member(const nlohmann::json& object, const char* name,
                             bool (nlohmann::json::*is_right)() const noexcept);

}  // namespace gridloom
