#pragma once

#include <filesystem>
#include <string>

#include "support/descriptor.hpp"

namespace gridloom {

enum class Lock { taken, held_by_another, unsupported };

/// Locks a byte that is never written, since locks on SMB keep other writers out. Unlike `flock`,
/// these locks reach other hosts on GPFS too.
Lock try_lock(int descriptor, short type);

/// Makes a folder's new names last. Not every file system can, and the files are whole either way.
void flush_folder(const std::filesystem::path& path);

/// A new, empty file that takes the place of another in one step, or else is removed. Until then it
/// lies beside its target, as TARGET.gridloom-RANDOM.partial.
class Replacement {
 public:
  /// `target` need not exist. If it is a link that the kernel would follow, the file that it leads
  /// to is replaced. The new file gets the old one's group, mode and ACL, or else gives its group
  /// no rights. Partial files of this target that killed processes have left are removed.
  explicit Replacement(const std::string& target);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// Where to write. It is absolute.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// The contents must be on storage by now.
  void commit();

 private:
  std::filesystem::path target_;
  std::string path_;
  /// Holds the lock that tells other processes that the partial file is in use.
  Descriptor partial_;
};

/// The new file takes the place of an old one only once it is complete and on storage.
void replace_text(const std::string& path, const std::string& text);

}  // namespace gridloom
