#include "support/places.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glob.h>
#include <link.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>
#include <sstream>
#include <string_view>

namespace gridloom {
namespace {

using Paths = std::vector<std::string>;

struct Place {
  const char* prefix;
  const char* headers;
  const char* library;
};

constexpr Place known_places[] = {
#include "support/places.inc"
};

void add_once(Paths& paths, const std::string& path) {
  if (!path.empty() && std::ranges::find(paths, path) == paths.end()) paths.push_back(path);
}

std::string filled_in(std::string pattern, const Package& package) {
  const auto replace = [&](std::string_view field, const std::string& value) {
    for (auto at = pattern.find(field); at != std::string::npos; at = pattern.find(field)) {
      pattern.replace(at, field.size(), value);
    }
  };
  replace("@name@", package.name);
  replace("@NAME@", package.title());
  return pattern;
}

std::string escaped(std::string_view folder) {
  std::string pattern;
  for (const char c : folder) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern;
}

/// The package folders from which this process has loaded Python modules. They give away the
/// running interpreter's environment even if that was never activated.
Paths python_sites() {
  Paths sites;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        constexpr std::string_view ending = "-packages/";
        const std::string path = info->dlpi_name;
        if (const auto at = path.rfind(ending); at != std::string::npos && path[0] == '/') {
          add_once(*static_cast<Paths*>(data), escaped(path.substr(0, at + ending.size() - 1)));
        }
        return 0;
      },
      &sites);
  return sites;
}

/// Highest version first.
Paths paths_matching(const std::string& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches);
  Paths paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) > 0;
  });
  return paths;
}

/// Not just the first, since a launcher may put its own folder before the user's.
Paths python_bins() {
  const char* path = std::getenv("PATH");
  Paths folders = patterns_of(path != nullptr ? path : "");
  std::erase_if(folders,
                [](const std::string& bin) { return paths_matching(bin + "/python3").empty(); });
  return folders;
}

Paths folders_in(const std::string& variable, const Package& package) {
  if (variable == "SITE") return python_sites();
  if (variable == "PYTHON_BIN") return python_bins();
  const char* list =
      variable == "BUILT" ? package.folder_at_build.c_str() : std::getenv(variable.c_str());
  return patterns_of(list != nullptr ? list : "");
}

Paths expanded(const std::string& place, const Package& package) {
  const std::size_t slash = place.find('/');
  Paths patterns = folders_in(place.substr(1, slash - 1), package);
  for (std::string& pattern : patterns) pattern += place.substr(slash);
  return patterns;
}

}  // namespace

std::string Package::title() const {
  std::string upper = name;
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  return upper;
}

Paths patterns_of(const std::string& list) {
  Paths patterns;
  std::istringstream entries(list);
  for (std::string entry; patterns.size() < most_folders && std::getline(entries, entry, ':');) {
    if (entry.starts_with('/')) patterns.push_back(escaped(entry));
  }
  return patterns;
}

Candidates candidates_for(const Package& package) {
  Candidates found;
  std::vector<std::string> places;
  std::set<std::filesystem::path> seen;
  for (const Place& row : known_places) {
    const std::string place = filled_in(std::string(row.prefix) + "/" + row.library, package);
    const Paths patterns = expanded(place, package);
    if (!patterns.empty()) places.push_back(place);
    for (const std::string& pattern : patterns) {
      for (const std::string& path : paths_matching(pattern + "/" + package.file)) {
        // Only the folder's links are followed: plugins lie beside the name, not its target.
        std::error_code error;
        const auto folder = canonical(std::filesystem::path(path).parent_path(), error);
        if (!error && seen.insert(folder).second) found.files.push_back(folder / package.file);
      }
    }
  }
  found.places = fmt::format("{}", fmt::join(places, ", "));
  return found;
}

}  // namespace gridloom
