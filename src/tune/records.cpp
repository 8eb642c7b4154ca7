#include "tune/records.hpp"

#include <bit>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/digest.hpp"
#include "support/fail.hpp"
#include "support/json.hpp"
#include "support/settings.hpp"
#include "support/typed_text.hpp"
#include "tune/space.hpp"

namespace gridloom::tuning {
namespace {

using Json = nlohmann::json;
using Outcome = Candidate::Outcome;

constexpr const char* format_name = "gridloom-tuning";
constexpr int format_version = 1;

/// Whatever tools do to the encoding of a file, they leave this alone.
std::string printable(std::string text) {
  for (char& c : text) c = c >= ' ' && c <= '~' ? c : '?';
  return text;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(printable(line));
  return lines;
}

/// Of the values, not of their spelling, so a file may be reformatted.
std::string checksum(const Record& record) {
  std::string text;
  for (const std::string& line : record.key.problem) text += "p " + line + "\n";
  for (const std::string& line : record.key.hardware) text += "h " + line + "\n";
  for (const Candidate& one : record.candidates) {
    for (const int parts : one.ranks) text += fmt::format("{} ", parts);
    text += fmt::format("{} {} {} {} {} {:x} {:x} {}\n", to_string(one.protocol.transport),
                        to_string(one.protocol.sync), one.chunk_bytes, name_of(one.fft_strategy),
                        name_of(one.outcome), std::bit_cast<std::uint64_t>(one.seconds),
                        std::bit_cast<std::uint64_t>(one.spread), printable(one.failure));
  }
  return fmt::format("{:016x}", digest(text));
}

Json json_of(const Record& record) {
  return {{"problem", record.key.problem},
          {"hardware", record.key.hardware},
          {"candidates", tuning::json_of(record.candidates)},
          {"checksum", checksum(record)}};
}

std::string text_in(const Json& object, const char* name) {
  return member(object, name, &Json::is_string).get<std::string>();
}

double number_in(const Json& object, const char* name) {
  return member(object, name, &Json::is_number).get<double>();
}

int count_of(const Json& value, const char* name) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > gib || number != static_cast<int>(number)) {
    refuse("\"{}\" must hold whole numbers from 0 to 2^30", name);
  }
  return static_cast<int>(number);
}

template <class Enum>
Enum named_in(const Json& object, const char* name, std::initializer_list<Enum> values) {
  const std::string text = text_in(object, name);
  for (const Enum value : values) {
    if (name_of(value) == text) return value;
  }
  refuse("\"{}\" cannot be \"{}\"", name, text);
}

std::vector<std::string> lines_in(const Json& object, const char* name) {
  std::vector<std::string> lines;
  for (const Json& line : member(object, name, &Json::is_array)) {
    if (!line.is_string()) refuse("\"{}\" must hold strings", name);
    lines.push_back(line.get<std::string>());
  }
  return lines;
}

Candidate candidate_of(const Json& json) {
  AxisList<int> ranks;
  for (const Json& parts : member(json, "ranks", &Json::is_array)) {
    ranks.push_back(count_of(parts, "ranks"));
  }
  return {ranks,
          {parse_transport(text_in(json, "transport")), parse_sync(text_in(json, "sync"))},
          count_of(member(json, "chunk_bytes", &Json::is_number), "chunk_bytes"),
          named_in(json, "fft_strategy",
                   {FftStrategy::automatic, FftStrategy::fused, FftStrategy::staged}),
          named_in(json, "outcome", {Outcome::timed, Outcome::dropped, Outcome::failed}),
          number_in(json, "seconds"),
          number_in(json, "spread"),
          text_in(json, "failure")};
}

Record record_of(const Json& json) {
  Record record{{lines_in(json, "problem"), lines_in(json, "hardware")}, {}};
  for (const Json& one : member(json, "candidates", &Json::is_array)) {
    record.candidates.push_back(candidate_of(one));
  }
  if (record.candidates.empty()) refuse("\"candidates\" is empty");
  if (text_in(json, "checksum") != checksum(record)) refuse("the checksum does not match");
  return record;
}

/// A document of this format and version, with a list of records.
Json parse(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (trimmed(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0))
          .empty()) {
    return {{"format", format_name}, {"version", format_version}, {"records", Json::array()}};
  }
  Json document = parse_document(text, {format_name, format_version});
  member(document, "records", &Json::is_array);
  return document;
}

std::vector<Record> records_of(const Json& document) {
  std::vector<Record> records;
  for (const Json& json : document["records"]) {
    try {
      records.push_back(record_of(json));
    } catch (const Error& error) {
      refuse("record {} is damaged: {}", records.size() + 1, error.what());
    }
  }
  return records;
}

}  // namespace

Json json_of(const std::vector<Candidate>& candidates) {
  Json all = Json::array();
  for (const Candidate& one : candidates) {
    all.push_back({{"ranks", std::vector(one.ranks.begin(), one.ranks.end())},
                   {"transport", to_string(one.protocol.transport)},
                   {"sync", to_string(one.protocol.sync)},
                   {"chunk_bytes", one.chunk_bytes},
                   {"fft_strategy", name_of(one.fft_strategy)},
                   {"outcome", name_of(one.outcome)},
                   {"seconds", one.seconds},
                   {"spread", one.spread},
                   {"failure", printable(one.failure)}});
  }
  return all;
}

Key make_key(const std::string& problem, const std::string& hardware) {
  return {lines_of(problem), lines_of(hardware)};
}

std::vector<Record> read_records(std::string_view text) {
  try {
    return records_of(parse(text));
  } catch (const Error& error) {  // It may quote any amount of anything.
    refuse("{:.240}", printable(error.what()));
  }
}

std::string with_record(std::string_view text, const Record& record) {
  const std::vector<Record> old = read_records(text);
  Json document = parse(text);  // Members that someone added stay.
  Json& records = document["records"];
  for (std::size_t i = old.size(); i-- > 0;) {
    if (old[i].key == record.key) records.erase(i);
  }
  records.push_back(json_of(record));
  while (true) {
    std::string written = document.dump(1) + "\n";
    if (std::ssize(written) <= largest_file) return written;
    if (records.size() == 1) refuse("it would be larger than {} MiB", largest_file / mib);
    records.erase(records.begin(), records.begin() + divide_up(std::int64_t(records.size()), 8));
  }
}

}  // namespace gridloom::tuning
