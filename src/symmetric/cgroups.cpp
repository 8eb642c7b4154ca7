#include "symmetric/cgroups.hpp"

#include <algorithm>
#include <fstream>
#include <initializer_list>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "support/integer.hpp"

namespace gridloom::symmetric {
namespace {

using std::filesystem::path;

/// Version 1 writes "no limit" as a number near 2^63, and version 2 as "max".
constexpr std::int64_t unlimited = std::int64_t{1} << 60;

std::int64_t number_in(const path& file, std::int64_t otherwise) {
  std::int64_t value = 0;
  return std::ifstream(file) >> value ? std::min(value, unlimited) : otherwise;
}

/// The sum of the values of `keys`, in a file whose lines start with a key and a value.
std::int64_t sum_in(const path& file, std::initializer_list<std::string_view> keys) {
  std::ifstream lines(file);
  std::int64_t sum = 0;
  for (std::string line; std::getline(lines, line);) {
    std::string key;
    std::int64_t value = 0;
    std::istringstream(line) >> key >> value;
    if (std::ranges::find(keys, key) != keys.end()) sum += value;
  }
  return sum;
}

bool lists_memory(const std::string& controllers) {
  return ("," + controllers + ",").find(",memory,") != std::string::npos;
}

/// Lines read ID:CONTROLLERS:PATH, and version 2 lists no controllers.
std::optional<path> own_cgroup(const path& root, int version) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, name; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, name);) {
    if (version == 2 ? controllers.empty() : lists_memory(controllers)) return name;
  }
  return std::nullopt;
}

struct Mount {
  int version;
  path top;  ///< The cgroup that it shows, which in a container is not the root.
  path folder;
};

std::vector<Mount> memory_mounts(const path& root) {
  std::ifstream lines(root / "proc/self/mountinfo");
  std::vector<Mount> mounts;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string skipped, top, folder, type, options;
    words >> skipped >> skipped >> skipped >> top >> folder;
    while (words >> skipped && skipped != "-") {
    }
    words >> type >> skipped >> options;
    if (type != "cgroup2" && (type != "cgroup" || !lists_memory(options))) continue;
    mounts.push_back({type == "cgroup2" ? 2 : 1, top, root / path(folder).relative_path()});
  }
  return mounts;
}

}  // namespace

std::vector<Cgroup> limited_cgroups(const path& root) {
  std::vector<Cgroup> cgroups;
  for (const Mount& mount : memory_mounts(root)) {
    const path below = own_cgroup(root, mount.version).value_or("").lexically_relative(mount.top);
    if (below.empty() || *below.begin() == "..") continue;
    const char* const file = mount.version == 2 ? "memory.max" : "memory.limit_in_bytes";
    const auto add = [&](const path& folder) {
      const std::int64_t limit = number_in(folder / file, unlimited);
      if (limit < unlimited) cgroups.push_back({folder, mount.version, limit});
    };
    path folder = mount.folder;
    add(folder);
    for (const path& name : below) {
      if (name != ".") add(folder /= name);
    }
  }
  return cgroups;
}

std::int64_t room_in(const Cgroup& cgroup, const path& root) {
  const auto read = [&](const char* file, std::int64_t otherwise = 0) {
    return number_in(cgroup.folder / file, otherwise);
  };
  const path statistics = cgroup.folder / "memory.stat";
  const std::int64_t swap = sum_in(root / "proc/meminfo", {"SwapFree:"}) * kib;
  if (cgroup.version == 2) {
    const std::int64_t swap_left = read("memory.swap.max", unlimited) - read("memory.swap.current");
    return read("memory.max", unlimited) - read("memory.current") +
           sum_in(statistics, {"active_file", "inactive_file", "slab_reclaimable"}) +
           std::clamp<std::int64_t>(swap_left, 0, swap);
  }
  const std::int64_t with_swap =
      read("memory.memsw.limit_in_bytes", unlimited) - read("memory.memsw.usage_in_bytes");
  const std::int64_t without =
      read("memory.limit_in_bytes", unlimited) - read("memory.usage_in_bytes");
  return std::min(without + swap, with_swap) +
         sum_in(statistics, {"total_active_file", "total_inactive_file"});
}

}  // namespace gridloom::symmetric
