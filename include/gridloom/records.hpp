// Files of arrays with no header, for front ends whose interface prescribes them. It is not for
// programs, and may change in any release.
#pragma once

#include <cstdint>
#include <string>

#include <gridloom/io.hpp>

namespace gridloom::detail {

/// A file of records. Each is a global array in Fortran order and this machine's bytes, at an
/// offset in bytes that the caller keeps. Calls are collective, and fail on all ranks or on none.
/// Unlike `save` they write in place, and do not wait for storage.
class GRIDLOOM_API RecordFile {
 public:
  enum Mode {
    reading,   ///< The file must exist, and cannot be written.
    emptying,  ///< The file and its folders are made if they are missing.
    keeping,   ///< The same, but what the file holds stays until it is written over.
  };

  RecordFile(const Context& context, const std::string& path, Mode mode);

  void write(std::int64_t offset, const Layout& layout, ElementType type, Field field) const;
  /// Writes nothing to `field` if the file ends before the record does.
  void read(std::int64_t offset, const Layout& layout, ElementType type, Field field) const;

 private:
  Context context_;
  std::string path_;  ///< Absolute.
  Mode mode_;
};

}  // namespace gridloom::detail
