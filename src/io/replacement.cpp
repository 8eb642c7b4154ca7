#include "io/replacement.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "io/file.hpp"
#include "support/fail.hpp"

namespace gridloom::io {
namespace {

namespace fs = std::filesystem;

/// Unlike `fs::canonical`, this follows a link to a file that is yet to be made.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code unknown;
  for (int links = 0; links < most_links && fs::is_symlink(path, unknown); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

Replacement::Replacement(const std::string& target)
    : target_(follow_links(fs::absolute(target))), folder_(fs::path(target_).parent_path()) {
  struct stat old {};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail_to("reach " + target_);
  if (exists && !S_ISREG(old.st_mode)) refuse("{} is not a regular file", target_);
  // Renaming would get past a file's write protection.
  if (exists && access(target_.c_str(), W_OK) != 0) fail_to("write " + target_);

  std::random_device random;
  path_ = fmt::format("{}/gridloom-{:08x}{:08x}.partial", folder_, random(), random());
  const mode_t mode = exists ? (old.st_mode & 0777) | 0600 : 0666;
  const Descriptor made(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!made) fail_to("make a file in " + folder_);
  if (exists) fchmod(made.get(), mode);  // Undoes the umask, where the file system has modes.
}

Replacement::~Replacement() {
  if (!path_.empty()) unlink(path_.c_str());
}

void Replacement::commit() {
  if (std::rename(path_.c_str(), target_.c_str()) != 0) fail_to("replace " + target_);
  path_.clear();
  // This makes the new name last. Not every file system can, and the file is whole either way.
  const Descriptor folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

}  // namespace gridloom::io
