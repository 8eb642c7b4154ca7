#include "support/search.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/fail.hpp"

namespace gridloom {
namespace {

/// A library that gives no clue passes.
void check_toolkit(const Package& package, const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code unreadable;            // The loader says so.
  if (fs::is_other(path, unreadable)) {  // Opening a pipe would never return.
    fail(ErrorKind::unsupported, "{} is not a regular file", path);
  }
  if (fs::file_size(path, unreadable) > largest_library && !unreadable) {
    fail(ErrorKind::unsupported, "{} is too large for a library", path);
  }
  std::ifstream file(path, std::ios::binary);
  const std::optional<int> major = toolkit_of(package, file);
  if (major && *major != package.cuda_major) {
    fail(ErrorKind::unsupported, "{} is built for CUDA {}, not {}", path, *major,
         package.cuda_major);
  }
}

/// A second copy would share the first one's name, plugins and GPU, so there is no other candidate.
SharedLibrary adopt(const Package& package, const std::string& path) {
  try {
    check_toolkit(package, path);
  } catch (const Error& error) {
    fail(ErrorKind::unsupported, "this process has already loaded {}, but {}", package.title(),
         error.what());
  }
  return SharedLibrary({path});
}

}  // namespace

// Neither NVSHMEM nor NCCL has a call or a dependency that shows it, and a library should not be
// loaded only to be refused. Where the marker is compressed away, the names in its copy of the CUDA
// runtime tell 12 from later versions. cmake/GridloomSearch.cmake reads the same clues.
std::optional<int> toolkit_of(const Package& package, std::istream& file) {
  for (std::string text; std::getline(file, text, '\0');) {
    if (text == "cudaGetDeviceProperties_v2") return 12;
    if (text == "cudaMemDiscardBatchAsync") return std::max(13, package.cuda_major);
    if (const std::size_t at = text.find(package.cuda_marker); at != std::string::npos) {
      char* end = nullptr;
      const long major = std::strtol(text.c_str() + at + package.cuda_marker.size(), &end, 10);
      if (major > 0 && major < 1000 && *end == '.') return major;
    }
  }
  return std::nullopt;
}

SharedLibrary search_for(const Package& package) {
  const std::string any_version = package.file.substr(0, package.file.rfind('.'));
  if (const std::string path = SharedLibrary::loaded_path(any_version); !path.empty()) {
    return adopt(package, path);
  }

  const Candidates candidates = candidates_for(package);
  std::string refusals;
  for (const std::string& path : candidates.files) {
    try {
      check_toolkit(package, path);
      return SharedLibrary({path});
    } catch (const Error& error) {
      refusals += fmt::format("{}; ", error.what());
    }
  }

  try {
    SharedLibrary library({package.file});
    check_toolkit(package, library.path());
    return library;
  } catch (const Error& error) {
    fail(ErrorKind::unsupported,
         "found no {0} for CUDA {1}: install nvidia-{2}-cu{1} with pip, or set {0}_HOME to an "
         "absolute path ({3}{4}; looked in {5}, and on the loader's path)",
         package.title(), package.cuda_major, package.name, refusals, error.what(),
         candidates.places);
  }
}

}  // namespace gridloom
