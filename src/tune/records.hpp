// The text of a tuning file, which docs/tuning.md specifies.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include <gridloom/tune.hpp>

#include "support/integer.hpp"

namespace gridloom::tuning {

inline constexpr std::int64_t largest_file = 4 * mib;

/// What a result holds for. Both parts are lines of printable ASCII.
struct Key {
  std::vector<std::string> problem;
  std::vector<std::string> hardware;

  friend bool operator==(const Key&, const Key&) = default;
};

/// From lines of any text.
Key make_key(const std::string& problem, const std::string& hardware);

struct Record {
  Key key;
  std::vector<Candidate> candidates;  ///< The first is the choice.
};

nlohmann::json json_of(const std::vector<Candidate>& candidates);

/// The records in `text`, oldest first. A blank text has none. Anything but a sound file of this
/// version is an error that names the cause.
std::vector<Record> read_records(std::string_view text);

/// `text`, which must be sound, with `record` in place of any that has its key. The oldest records
/// make way if it would grow past `largest_file`.
std::string with_record(std::string_view text, const Record& record);

}  // namespace gridloom::tuning
