#pragma once

#include <string>

namespace gridloom::io {

/// A new, empty file that takes the place of another in one step, or else is removed.
class Replacement {
 public:
  /// `target` need not exist. If it is a link, the file that it leads to is replaced, and that
  /// file's permissions are kept.
  explicit Replacement(const std::string& target);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// Where to write. It is absolute.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// The contents must be on storage by now.
  void commit();

 private:
  std::string target_;
  std::string folder_;
  std::string path_;
};

}  // namespace gridloom::io
