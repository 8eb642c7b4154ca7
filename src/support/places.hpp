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

struct Candidates {
  std::vector<std::string> files;  ///< Best first, and each file once.
  /// The places that were searched, as the table writes them, without those of unset variables.
  std::string places;
};

/// Later folders of a variable's list are not searched.
inline constexpr std::size_t most_folders = 1024;

/// For each absolute folder in a list such as PYTHONPATH, a pattern that matches only that folder.
/// A relative one would let the working directory choose the library.
std::vector<std::string> patterns_of(const std::string& list);

/// The package's libraries on this machine.
Candidates candidates_for(const Package& package);

}  // namespace gridloom
