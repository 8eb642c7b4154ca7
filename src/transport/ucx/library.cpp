#include "transport/ucx/library.hpp"

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "device/runtime.hpp"
#include "support/fail.hpp"

namespace gridloom::transport::ucx {
namespace {

/// The order is that of a linked library with a run path, except that a UCX which MPI has loaded
/// leaves no choice: any other libucp would bind to the libucs that is already here.
std::vector<std::string> candidates() {
  const std::filesystem::path name = "libucp.so.0";
  if (const std::string loaded = SharedLibrary::loaded_path("libucp.so"); !loaded.empty()) {
    return {loaded};
  }
  if (const std::string base = SharedLibrary::loaded_path("libucs.so"); !base.empty()) {
    return {std::filesystem::path(base).parent_path() / name};
  }

  const char* search_path = std::getenv("LD_LIBRARY_PATH");
  std::istringstream folders(
      fmt::format("{}:{}", search_path != nullptr ? search_path : "", GRIDLOOM_UCX_FOLDER));
  std::vector<std::string> found;
  std::error_code unreadable;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/') && exists(folder / name, unreadable))
      found.push_back(folder / name);
  }
  found.push_back(name);
  return found;
}

Api load() {
  // UCX's cache of memory types hooks the allocations of a shared GPU runtime. It misses this
  // library's, and would take them for host memory.
  if (!device::built_with().empty()) setenv("UCX_MEMTYPE_CACHE", "n", 0);
  Api loaded{SharedLibrary(candidates())};
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  loaded.get_version(&major, &minor, &release);
  if (major != 1 || minor < oldest_minor_version) {
    fail(ErrorKind::unsupported, "{} is UCX {}, but 1.{} or a later 1.x is needed",
         loaded.library.path(), loaded.get_version_string(), oldest_minor_version);
  }
  return loaded;
}

}  // namespace

// Neither is ever destroyed, because plans may die while the process ends.

const Api& api() {
  static const Api* const only = new Api(load());
  return *only;
}

std::mutex& worker_mutex() {
  static auto* const only = new std::mutex;
  return *only;
}

void check(ucs_status_t status, const char* call) {
  if (status == UCS_OK) return;
  fail(status == UCS_ERR_NO_MEMORY ? ErrorKind::out_of_memory : ErrorKind::system, "{} failed: {}",
       call, api().status_string(status));
}

}  // namespace gridloom::transport::ucx
