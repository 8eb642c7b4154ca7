#include "tune/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "support/descriptor.hpp"
#include "support/fail.hpp"

namespace gridloom::tuning {
namespace {

using namespace std::chrono_literals;
using Status = struct stat;

constexpr auto longest_wait = 5s;
/// Opening a pipe by mistake must not block.
constexpr int open_flags = O_CLOEXEC | O_NONBLOCK | O_NOCTTY;

Status status_of(const Descriptor& file) {
  Status status{};
  if (fstat(file.get(), &status) != 0) fail_with_errno("examine it");
  if (!S_ISREG(status.st_mode)) refuse("it is not a regular file");
  return status;
}

std::string contents_of(const Descriptor& file) {
  const std::int64_t bytes = status_of(file).st_size;
  if (bytes > largest_file) {
    refuse("it has {} bytes, and the limit is {} MiB", bytes, largest_file / mib);
  }
  std::string text(bytes, '\0');
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(file.get(), &text[done], text.size() - done));
    if (got < 0) fail_with_errno("read it");
    if (got == 0) refuse("it shrank while it was read");
    done += got;
  }
  return text;
}

/// Opens the file, which it creates empty if need be, and keeps other writers out until it is
/// closed. On a file system without locks, a writer may lose its record to another, and no more.
Descriptor lock(const std::string& path) {
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (std::chrono::steady_clock::now() < deadline) {
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | open_flags, 0666));
    if (!file) fail_with_errno("open it for writing");
    const Status opened = status_of(file);
    const bool is_taken = flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // The last writer may have replaced the file since it was opened.
    Status named{};
    if (!is_taken && stat(path.c_str(), &named) == 0 && named.st_ino == opened.st_ino) return file;
    std::this_thread::sleep_for(2ms);
  }
  fail(ErrorKind::timeout, "other processes have kept it locked for {} s", longest_wait.count());
}

void write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(write(file.get(), text.data(), text.size()));
    if (put < 0) fail_with_errno("write it");
    text.remove_prefix(put);
  }
  if (fsync(file.get()) != 0) fail_with_errno("write it");
}

void replace(const std::string& path, std::string_view text, const Status& old) {
  std::string draft_path = path + ".XXXXXX";
  const Descriptor draft(mkostemp(draft_path.data(), O_CLOEXEC));
  if (!draft) fail_with_errno("create a file beside it");
  try {
    fchmod(draft.get(), old.st_mode & 0777);
    write_all(draft, text);
    if (rename(draft_path.c_str(), path.c_str()) != 0) fail_with_errno("replace it");
  } catch (const Error&) {
    unlink(draft_path.c_str());
    throw;
  }
}

}  // namespace

std::vector<Record> load(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | open_flags));
  if (!file && errno != ENOENT) fail_with_errno("open it");
  return read_records(file ? contents_of(file) : "");
}

void store(const std::string& path, const Record& record) {
  const Descriptor file = lock(path);
  // A symbolic link stays one.
  replace(std::filesystem::canonical(path), with_record(contents_of(file), record),
          status_of(file));
}

}  // namespace gridloom::tuning
