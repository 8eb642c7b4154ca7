#include "support/places.hpp"

#include <glob.h>
#include <link.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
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

constexpr Place table[] = {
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
  replace("@cuda@", std::to_string(package.cuda_major));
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
        if (const auto at = path.rfind(ending); at != std::string::npos) {
          add_once(*static_cast<Paths*>(data), path.substr(0, at + ending.size() - 1));
        }
        return 0;
      },
      &sites);
  return sites;
}

Paths folders_in(const std::string& variable, const Package& package) {
  if (variable == "SITE") return python_sites();
  const char* list =
      variable == "BUILT" ? package.folder_at_build.c_str() : std::getenv(variable.c_str());
  Paths folders;
  std::istringstream entries(list != nullptr ? list : "");
  for (std::string entry; std::getline(entries, entry, ':');) add_once(folders, entry);
  return folders;
}

}  // namespace

std::string Package::title() const {
  std::string upper = name;
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  return upper;
}

Paths places_of(const Package& package, const std::string& root) {
  Paths places;
  for (const Place& place : table) {
    const std::string pattern = filled_in(std::string(place.prefix) + "/" + place.library, package);
    if (!pattern.starts_with('$')) {
      add_once(places, root + pattern);
      continue;
    }
    const std::size_t slash = pattern.find('/');
    for (const std::string& folder : folders_in(pattern.substr(1, slash - 1), package)) {
      add_once(places, folder + pattern.substr(slash));
    }
  }
  return places;
}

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

}  // namespace gridloom
