#include "support/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include <string_view>

#include "support/fail.hpp"

namespace gridloom {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates) {
  std::vector<std::string> reasons;
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      link_map* map = nullptr;
      path_ = dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : candidate;
      return;
    }
    reasons.emplace_back(dlerror());
  }
  fail(ErrorKind::unsupported, "{}", fmt::join(reasons, "; "));
}

std::string SharedLibrary::loaded_path(const std::string& name) {
  struct Search {
    std::string_view name;
    std::string found;
  } search{name, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const std::string_view path = info->dlpi_name;
        if (!path.substr(path.rfind('/') + 1).starts_with(wanted.name)) return 0;
        wanted.found = path;
        return 1;
      },
      &search);
  return search.found;
}

unsigned long long SharedLibrary::generation() {
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        *static_cast<unsigned long long*>(data) = info->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

void* SharedLibrary::find(const char* name) const { return dlsym(handle_, name); }

void* SharedLibrary::require_symbol(const char* name) const {
  void* symbol = find(name);
  if (symbol == nullptr) fail(ErrorKind::unsupported, "{} has no function {}", path_, name);
  return symbol;
}

}  // namespace gridloom
