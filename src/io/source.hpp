#pragma once

#include <optional>
#include <string>

#include "io/call.hpp"
#include "io/header.hpp"
#include "support/file.hpp"

namespace gridloom::io {

/// A file that rank 0 has opened and found whole, and whose header all ranks know.
class Source {
 public:
  /// Collective.
  Source(const Call& call, const std::string& path);

  /// Collective. Opens the file on the other ranks, which must succeed where it `is_needed`. Fails
  /// with `mismatch` if any finds other bytes than rank 0.
  void open_everywhere(bool is_needed);

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const File& file() const { return *file_; }

 private:
  void require_same_bytes() const;

  const Call& call_;
  std::string path_;
  std::optional<File> file_;
  Header header_;
};

/// Not collective. Refuses a file that is damaged or truncated.
Header read_header(const File& file);

/// Opens the file that rank 0 has at `path`. Fails with `mismatch` if this rank has none there.
File open_shared(const std::string& path, File::Mode mode);

}  // namespace gridloom::io
