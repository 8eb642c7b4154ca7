#include "tune/file.hpp"

#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "support/fail.hpp"
#include "support/file.hpp"
#include "support/replacement.hpp"

namespace gridloom::tuning {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_wait = 5s;

/// Opens the file, which it creates empty if need be, and keeps other writers out until it is
/// closed. On a file system without locks, a writer may lose its record to another, and no more.
File lock(const std::string& path) {
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (std::chrono::steady_clock::now() < deadline) {
    File file(path, File::updating);
    const bool is_taken = flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // The last writer may have replaced the file since it was opened.
    if (!is_taken && file.is_in_place()) return file;
    std::this_thread::sleep_for(2ms);
  }
  fail(ErrorKind::timeout, "other processes have kept it locked for {} s", longest_wait.count());
}

}  // namespace

std::vector<Record> load(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return {};
  return read_records(File(path, File::reading).text(largest_file));
}

void store(const std::string& path, const Record& record) {
  const File old = lock(path);
  replace_text(path, with_record(old.text(largest_file), record));
}

}  // namespace gridloom::tuning
