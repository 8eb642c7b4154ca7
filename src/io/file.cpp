#include "io/file.hpp"

#include <fcntl.h>

#include <cerrno>
#include <system_error>

#include "group/group.hpp"
#include "support/fail.hpp"

namespace gridloom::io {
namespace {

/// Open MPI 4.1 copies a name into 256 bytes unchecked, and ROMIO takes what stands
/// before a colon for a file system.
std::string name_for_mpi(const std::string& path, const Descriptor& descriptor) {
  const bool is_safe = path.size() < 200 && path.find(':') == std::string::npos;
  return is_safe ? path : fmt::format("/proc/self/fd/{}", descriptor.get());
}

/// Calls `move(done, count, status)` until `total` bytes are done, or until it gets no further.
template <class Move>
void move_all(const char* verb, std::int64_t offset, std::size_t total, const Move& move) {
  for (std::size_t done = 0; done < total;) {
    MPI_Status status{};
    int moved = 0;
    errno = 0;
    const int code = move(done, static_cast<int>(total - done), &status);
    const int reason = errno;  // MPI has no class for most causes, and may drop them anyway.
    if (code == MPI_SUCCESS) MPI_Get_count(&status, MPI_BYTE, &moved);
    if (moved <= 0) {
      fail(ErrorKind::system, "cannot {} {} bytes at offset {}: {}", verb, total - done,
           offset + done,
           reason != 0 ? std::generic_category().message(reason) : "MPI-IO moved none");
    }
    done += moved;
  }
}

}  // namespace

void fail_to(const std::string& action) {
  fail(ErrorKind::system, "cannot {}: {}", action, std::generic_category().message(errno));
}

// Opening it without MPI first gives a precise error, and does not block on a pipe.
File::File(const std::string& path, Mode mode)
    : path_(path),
      descriptor_(
          open(path.c_str(), (mode == reading ? O_RDONLY : O_WRONLY) | O_NONBLOCK | O_CLOEXEC)) {
  if (!descriptor_ || fstat(descriptor_.get(), &status_) != 0) fail_to("open " + path);
  if (!S_ISREG(status_.st_mode)) refuse("{} is not a regular file", path);
  group::check_mpi(
      MPI_File_open(MPI_COMM_SELF, name_for_mpi(path, descriptor_).c_str(),
                    mode == reading ? MPI_MODE_RDONLY : MPI_MODE_WRONLY, MPI_INFO_NULL, &handle_),
      "MPI_File_open");
  MPI_File_set_errhandler(handle_, MPI_ERRORS_RETURN);
}

File::~File() {
  if (handle_ != MPI_FILE_NULL) MPI_File_close(&handle_);
}

bool File::is_in_place() const {
  struct stat now {};
  return stat(path_.c_str(), &now) == 0 && now.st_dev == status_.st_dev &&
         now.st_ino == status_.st_ino;
}

void File::read(std::int64_t offset, std::span<std::byte> bytes) {
  move_all("read", offset, bytes.size(), [&](std::int64_t done, int count, MPI_Status* status) {
    return MPI_File_read_at(handle_, offset + done, &bytes[done], count, MPI_BYTE, status);
  });
}

void File::write(std::int64_t offset, std::span<const std::byte> bytes) {
  move_all("write", offset, bytes.size(), [&](std::int64_t done, int count, MPI_Status* status) {
    return MPI_File_write_at(handle_, offset + done, &bytes[done], count, MPI_BYTE, status);
  });
}

void File::finish() {
  group::check_mpi(MPI_File_sync(handle_), "MPI_File_sync");
  MPI_File handle = std::exchange(handle_, MPI_FILE_NULL);
  group::check_mpi(MPI_File_close(&handle), "MPI_File_close");
  // Linux reports a failed write-back to every descriptor, so this hears of one that MPI dropped.
  if (fsync(descriptor_.get()) != 0 && errno != EINVAL) fail_to("flush " + path_);
}

}  // namespace gridloom::io
