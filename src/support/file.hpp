#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "support/descriptor.hpp"

namespace gridloom {

/// Fails with what `errno` says about `action`. The kind is `system`, even for a full disk.
[[noreturn]] void fail_to(const std::string& action);

/// An open, regular file. It takes no locks, and processes on any hosts may write different bytes
/// of it at once.
class File {
 public:
  enum Mode {
    reading,
    writing,
    updating,  ///< Both, and the file is made if it does not exist.
  };

  File(std::string path, Mode mode);

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  /// When it was opened.
  [[nodiscard]] const struct stat& status() const { return status_; }
  [[nodiscard]] std::int64_t size() const { return status_.st_size; }
  /// Whether its path still leads to this file.
  [[nodiscard]] bool is_in_place() const;

  // These move all of `bytes`, or fail.
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  void write(std::int64_t offset, std::span<const std::byte> bytes) const;

  /// All of it. Refuses a longer file than `most_bytes`, which are whole MiB.
  [[nodiscard]] std::string text(std::int64_t most_bytes) const;

  /// Returns once what was written is on storage.
  void flush() const;

 private:
  std::string path_;
  Descriptor descriptor_;
  struct stat status_ {};
};

inline bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

}  // namespace gridloom
