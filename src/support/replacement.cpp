#include "support/replacement.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/xattr.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <random>
#include <string_view>
#include <tuple>

#include "support/digest.hpp"
#include "support/fail.hpp"
#include "support/file.hpp"

namespace gridloom {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view partial_ending = ".partial";
constexpr std::size_t random_digits = 16;

/// `path`, or the file that it leads to if it is a link. Only the kernel knows whether a link may
/// be followed (fs.protected_symlinks), so it goes first, and the name must agree with its answer.
fs::path final_name(const fs::path& path) {
  std::error_code unknown;
  if (!fs::is_symlink(path, unknown)) return path;
  struct stat followed {};
  const bool dangles = stat(path.c_str(), &followed) != 0;
  if (dangles && errno != ENOENT) fail_to("follow the link " + path.string());
  if (dangles) followed = File(path, File::updating).status();

  fs::path name = fs::canonical(path);
  struct stat named {};
  if (lstat(name.c_str(), &named) != 0 || !is_same_file(named, followed)) {
    fail(ErrorKind::system, "{} was replaced while its link was followed", name.string());
  }
  if (dangles && named.st_size == 0) unlink(name.c_str());
  return name;
}

/// How the names of a target's partial files start.
std::string partial_prefix(const fs::path& target) {
  constexpr std::size_t longest = 200;  // Leaves room for the rest within NAME_MAX.
  const std::string name = target.filename();
  return (name.size() <= longest ? name : fmt::format("{:016x}", digest(name))) + ".gridloom-";
}

void remove_if_abandoned(const fs::path& partial) {
  constexpr std::time_t an_hour = 3600;
  const Descriptor file(open(partial.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return;
  const Lock lock = try_lock(file.get(), F_RDLCK);
  const bool is_idle = std::time(nullptr) - status.st_mtime > an_hour;
  if (lock == Lock::taken || (lock == Lock::unsupported && is_idle)) unlink(partial.c_str());
}

void remove_abandoned_partials(const fs::path& target) {
  const std::string prefix = partial_prefix(target);
  std::error_code unreadable;
  for (fs::directory_iterator entry(target.parent_path(), unreadable);
       entry != fs::directory_iterator(); entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    if (name.size() == prefix.size() + random_digits + partial_ending.size() &&
        name.starts_with(prefix) && name.ends_with(partial_ending)) {
      remove_if_abandoned(entry->path());
    }
  }
}

/// Whether another process found `partial` before it was locked, and took it for abandoned.
bool is_lost(const Descriptor& partial) {
  struct stat status {};
  return try_lock(partial.get(), F_WRLCK) == Lock::held_by_another ||
         (fstat(partial.get(), &status) == 0 && status.st_nlink == 0);
}

/// Whether `to` now has the ACL of `from`. That may be none, though the folder has given it one.
bool copy_acl(const fs::path& from, const Descriptor& to) {
  const auto is_absent = [] { return errno == ENODATA || errno == ENOTSUP; };
  std::string acl(XATTR_SIZE_MAX, '\0');
  for (const char* name : {"system.posix_acl_access", "system.nfs4_acl"}) {
    const ssize_t bytes = getxattr(from.c_str(), name, acl.data(), acl.size());
    if (bytes > 0) return fsetxattr(to.get(), name, acl.data(), bytes, 0) == 0;
    if (bytes < 0 && !is_absent()) return false;
  }
  return fremovexattr(to.get(), "system.posix_acl_access") == 0 || is_absent();
}

/// `to` starts as its owner's alone, and stays so where the file system has no modes.
void copy_rights(const fs::path& from, const struct stat& old, const Descriptor& to) {
  struct stat made {};
  const bool has_group = (fstat(to.get(), &made) == 0 && made.st_gid == old.st_gid) ||
                         fchown(to.get(), -1, old.st_gid) == 0;
  mode_t mode = (old.st_mode & 0777) | 0600;  // The other ranks are yet to open it.
  // Otherwise the group's bits would serve another group, or stand for an ACL's mask. Its members
  // may then count as others, who must get no more than it had.
  if (!has_group || !copy_acl(from, to)) mode &= S_IRWXU | (mode & S_IRWXG) >> 3U;
  // On NFS 4, setting a mode rewrites the ACL, which has usually set this very one.
  if (fstat(to.get(), &made) != 0 || (made.st_mode & 0777) != mode) fchmod(to.get(), mode);
  // Only root can give a file away.
  std::ignore = fchown(to.get(), old.st_uid, -1);
}

}  // namespace

Lock try_lock(int descriptor, short type) {
  struct flock byte {};
  byte.l_type = type;
  byte.l_start = off_t{1} << 62;
  byte.l_len = 1;
  if (fcntl(descriptor, F_OFD_SETLK, &byte) == 0) return Lock::taken;
  return errno == EAGAIN || errno == EACCES ? Lock::held_by_another : Lock::unsupported;
}

void flush_folder(const fs::path& path) {
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

Replacement::Replacement(const std::string& target) : target_(final_name(fs::absolute(target))) {
  const std::string name = target_;
  struct stat old {};
  const bool exists = lstat(name.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail_to("reach " + name);
  if (exists && !S_ISREG(old.st_mode)) refuse("{} is not a regular file", name);
  // Renaming would get past a file's write protection.
  if (exists && faccessat(AT_FDCWD, name.c_str(), W_OK, AT_EACCESS) != 0) fail_to("write " + name);

  remove_abandoned_partials(target_);
  std::random_device random;
  for (int retries = 3;; --retries) {
    path_ = target_.parent_path() / fmt::format("{}{:08x}{:08x}{}", partial_prefix(target_),
                                                random(), random(), partial_ending);
    partial_ = Descriptor(
        open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
    if (!partial_) fail_to("make a file in " + target_.parent_path().string());
    if (!is_lost(partial_) || retries == 0) break;
    unlink(path_.c_str());
  }
  if (exists) copy_rights(target_, old, partial_);
}

Replacement::~Replacement() {
  partial_ = Descriptor();  // NFS would keep an open file under another name.
  if (!path_.empty()) unlink(path_.c_str());
}

void Replacement::commit() {
  if (std::rename(path_.c_str(), target_.c_str()) != 0) fail_to("replace " + target_.string());
  path_.clear();
  flush_folder(target_.parent_path());
}

void replace_text(const std::string& path, const std::string& text) {
  Replacement replacement(path);
  {
    const File file(replacement.path(), File::writing);
    file.write(0, std::as_bytes(std::span(text)));
    file.flush();
  }
  replacement.commit();
}

}  // namespace gridloom
