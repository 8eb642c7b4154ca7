#include "io/manifest.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "io/plain_text.hpp"
#include "support/fail.hpp"
#include "support/json.hpp"

namespace gridloom::io {
namespace {

using Json = nlohmann::json;

constexpr JsonFormat manifest_format{"gridloom-checkpoint", 1};
constexpr const char* float_key = "$float";

Json json_of(double number) {
  if (std::isfinite(number)) return number;
  return {{float_key, std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf"}};
}

Json json_of(const std::vector<double>& numbers) {
  Json list = Json::array();
  for (const double number : numbers) list.push_back(json_of(number));
  return list;
}

template <class T>
Json json_of(const T& value) {
  return value;
}

std::optional<double> number_in(const Json& json) {
  using Limits = std::numeric_limits<double>;
  if (json.is_number()) return json.get<double>();
  if (!json.is_object()) return std::nullopt;
  for (const double special : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    if (json == json_of(special)) return special;
  }
  return std::nullopt;
}

/// Refuses a misspelt infinity or NaN, which would pass for a dictionary.
void check_floats(const Json& json) {
  if (json.contains(float_key) && !number_in(json)) {
    refuse(R"({:.100} must have the one member "{}", with "inf", "-inf" or "nan")",
           json.dump(-1, ' ', true), float_key);
  }
  if (!json.is_structured()) return;
  for (const Json& entry : json) check_floats(entry);
}

Attribute attribute_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_number_unsigned() && json.get<std::int64_t>() < 0) return json.dump();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (const auto number = number_in(json)) return *number;
  if (!json.is_array()) return json.dump();
  std::vector<double> numbers;
  for (const Json& entry : json) {
    const auto number = number_in(entry);
    if (!number) return json.dump();
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

void check_component(const char* what, const std::string& name) {
  check_plain_text(what, name);
  if (name == "." || name == ".." || name.find('/') != std::string::npos) {
    refuse("{}, \"{:.240}\", must be a single component of a path", what, name);
  }
}

std::string format_manifest(const FieldFiles& files, const std::string& attrs) {
  std::string fields;
  for (const auto& [name, file] : files) {
    fields += fmt::format("{}\n    {}: {}", fields.empty() ? "" : ",", Json(name).dump(),
                          Json(file).dump());
  }
  std::string text = fmt::format(R"({{
  "format": "{}",
  "version": {},
  "attrs": {},
  "fields": {{{}
  }}
}}
)",
                                 manifest_format.name, manifest_format.version, attrs, fields);
  try {
    if (std::ssize(text) > max_manifest_bytes) {
      refuse("it would be larger than {} MiB", max_manifest_bytes / mib);
    }
    files_in(text);
  } catch (const Error& error) {
    refuse("attrs do not fit in {}: {}", manifest_name, error.what());
  }
  return text;
}

FieldFiles files_in(const std::string& manifest) {
  const Json document = parse_document(manifest, manifest_format);
  check_floats(member(document, "attrs", &Json::is_object));
  const Json& fields = member(document, "fields", &Json::is_object);
  FieldFiles files;
  for (const auto& [name, file] : fields.items()) {
    files[name] = member(fields, name.c_str(), &Json::is_string);
    check_component("the name of a field's file", files[name]);
  }
  return files;
}

std::string format_attributes(const Attributes& attrs) {
  Json object = Json::object();
  for (const auto& [name, value] : attrs) {
    object[name] = std::visit([](const auto& held) { return json_of(held); }, value);
  }
  try {
    return object.dump();
  } catch (const Json::type_error&) {
    refuse("the names and texts in attrs must be UTF-8");
  }
}

Attributes attributes_in(const std::string& manifest) {
  const Json document = Json::parse(manifest);
  Attributes attrs;
  for (const auto& [name, value] : document["attrs"].items()) attrs[name] = attribute_of(value);
  return attrs;
}

}  // namespace gridloom::io
