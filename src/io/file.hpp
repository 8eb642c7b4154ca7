#pragma once

#include <mpi.h>
#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "support/descriptor.hpp"

namespace gridloom::io {

/// Fails with what `errno` says about `action`. The kind is `system`, even for a full disk.
[[noreturn]] void fail_to(const std::string& action);

/// An existing, regular file that one rank has open in MPI-IO.
///
/// Nothing here is collective, and only runs of bytes are moved. The collective calls of Open MPI
/// 4.1 report success after a failed write or a short read, whereas these give a true count.
class File {
 public:
  enum Mode { reading, writing };

  /// `path` is absolute.
  File(const std::string& path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// When it was opened.
  [[nodiscard]] std::int64_t size() const { return status_.st_size; }
  /// Whether its path still leads to this file.
  [[nodiscard]] bool is_in_place() const;

  // These move all of `bytes`, which are fewer than 2^31, or fail.
  void read(std::int64_t offset, std::span<std::byte> bytes);
  void write(std::int64_t offset, std::span<const std::byte> bytes);

  /// Closes the file, and returns once what was written is on storage.
  void finish();

 private:
  std::string path_;
  Descriptor descriptor_;
  struct stat status_ {};
  MPI_File handle_ = MPI_FILE_NULL;
};

}  // namespace gridloom::io
