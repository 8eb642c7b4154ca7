#include "transport/nvshmem/finder.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "support/search.hpp"

namespace gridloom::transport::nvshmem {
namespace {

/// NVSHMEM opens the plugin by its bare name, which fails if the library has no run path and its
/// folder is not on the loader's path. A plugin that is already loaded answers to that name.
void load_bootstrap_beside(const SharedLibrary& library) {
  const std::filesystem::path plugin =
      std::filesystem::path(library.path()).replace_filename("nvshmem_bootstrap_uid.so.3");
  if (std::filesystem::exists(plugin)) SharedLibrary({plugin.string()});
}

Found load() {
  const SharedLibrary library = search_for({.name = "nvshmem",
                                            .file = "libnvshmem_host.so.3",
                                            .cuda_marker = "tools, release ",
                                            .cuda_major = GRIDLOOM_CUDA_MAJOR,
                                            .folder_at_build = GRIDLOOM_FOLDER_AT_BUILD});
  load_bootstrap_beside(library);
  Version version;
  library.require<void(int*, int*, int*)>("nvshmemx_vendor_get_version_info")(
      &version.major, &version.minor, &version.patch);
  return {library, version};
}

}  // namespace

std::string to_string(Version version) {
  return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

const Found& find() {
  static const Found* const found = new Found(load());
  return *found;
}

}  // namespace gridloom::transport::nvshmem
