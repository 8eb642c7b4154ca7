// The run-time reader of the table in places.inc.
#pragma once

#include <string>
#include <vector>

namespace gridloom {

/// A vendor's library for CUDA.
struct Package {
  std::string name;  ///< As in the names of its folders, such as "nvshmem".
  std::string file;  ///< Such as "libnvshmem_host.so.3".
  /// The text in that file which the version of its CUDA toolkit follows.
  std::string cuda_marker;
  int cuda_major = 0;
  std::string folder_at_build;

  /// As in its variables and in messages, such as "NVSHMEM".
  [[nodiscard]] std::string title() const;
};

/// Wildcard patterns for the folders that may hold the library, best first. `root` goes before the
/// table's absolute paths.
std::vector<std::string> places_of(const Package& package, const std::string& root);

/// The paths that match `pattern`, highest version first.
std::vector<std::string> paths_matching(const std::string& pattern);

}  // namespace gridloom
