#include "support/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom {
namespace {

int flags_for(const std::string& path, File::Mode mode) {
  if (mode == File::reading) return O_RDONLY;
  if (mode == File::updating) return O_RDWR | O_CREAT;
  // Without O_DSYNC or a lock, Linux's NFS client widens a write to whole pages, and so writes
  // over what other hosts have put there.
  struct statfs system {};
  const bool is_nfs = statfs(path.c_str(), &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
  return is_nfs ? O_WRONLY | O_DSYNC : O_WRONLY;
}

/// Calls `move(done)` until `total` bytes are done.
template <class Move>
void move_all(const char* verb, std::int64_t offset, std::size_t total, const Move& move) {
  for (std::size_t done = 0; done < total;) {
    const ssize_t moved = TEMP_FAILURE_RETRY(move(done));
    if (moved <= 0) {
      const std::string why = moved < 0 ? std::generic_category().message(errno) : "the file ends";
      fail(ErrorKind::system, "cannot {} {} bytes at offset {}: {}", verb, total - done,
           offset + done, why);
    }
    done += moved;
  }
}

}  // namespace

void fail_to(const std::string& action) {
  fail(ErrorKind::system, "cannot {}: {}", action, std::generic_category().message(errno));
}

File::File(std::string path, Mode mode) : path_(std::move(path)) {
  // Opening a pipe by mistake must not block.
  const int flags = flags_for(path_, mode) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  descriptor_ = Descriptor(TEMP_FAILURE_RETRY(open(path_.c_str(), flags, 0666)));
  if (!descriptor_ || fstat(descriptor(), &status_) != 0) fail_to("open " + path_);
  if (!S_ISREG(status_.st_mode)) refuse("{} is not a regular file", path_);
}

bool File::is_in_place() const {
  struct stat now {};
  return stat(path_.c_str(), &now) == 0 && is_same_file(now, status_);
}

void File::read(std::int64_t offset, std::span<std::byte> bytes) const {
  move_all("read", offset, bytes.size(), [&](std::size_t done) {
    return pread(descriptor(), &bytes[done], bytes.size() - done, offset + done);
  });
}

void File::write(std::int64_t offset, std::span<const std::byte> bytes) const {
  // The kernel would answer with SIGXFSZ, which ends the process.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes.size() > limit.rlim_cur) {
    fail(ErrorKind::system, "cannot write past {} bytes, the limit on a file's size (ulimit -f)",
         limit.rlim_cur);
  }
  move_all("write", offset, bytes.size(), [&](std::size_t done) {
    return pwrite(descriptor(), &bytes[done], bytes.size() - done, offset + done);
  });
}

std::string File::text(std::int64_t most_bytes) const {
  if (size() > most_bytes) {
    refuse("it has {} bytes, and the limit is {} MiB", size(), most_bytes / mib);
  }
  std::string all(size(), '\0');
  read(0, std::as_writable_bytes(std::span(all)));
  return all;
}

void File::flush() const {
  // EINVAL says that the file system has nothing to flush.
  if (TEMP_FAILURE_RETRY(fsync(descriptor())) != 0 && errno != EINVAL) fail_to("flush " + path_);
}

}  // namespace gridloom
