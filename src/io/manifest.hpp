// checkpoint.json, which says what belongs to a checkpoint.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <gridloom/checkpoint.hpp>

#include "support/integer.hpp"

namespace gridloom::io {

inline constexpr const char* manifest_name = "checkpoint.json";
inline constexpr std::int64_t max_manifest_bytes = 16 * mib;

/// The name of each field's file, by the field's name.
using FieldFiles = std::map<std::string, std::string>;

/// Refuses a name that is not a single component of a path.
void check_component(const char* what, const std::string& name);

/// `attrs` is the text of a JSON object, and goes in as it is, so that no digit of a long integer
/// is lost. Refuses what could not be read again.
std::string format_manifest(const FieldFiles& files, const std::string& attrs);

/// Refuses any text but a manifest of this version.
FieldFiles files_in(const std::string& manifest);

// JSON has no infinity or NaN, so those are written as in {"$float": "inf"}.
std::string format_attributes(const Attributes& attrs);
Attributes attributes_in(const std::string& manifest);

}  // namespace gridloom::io
