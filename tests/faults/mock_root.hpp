#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace gridloom::testing {

/// A folder that stands for the root of the file system.
class MockRoot {
 public:
  MockRoot() {
    std::string name = std::filesystem::temp_directory_path() / "gridloom-root-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  MockRoot(const MockRoot&) = delete;
  MockRoot& operator=(const MockRoot&) = delete;
  ~MockRoot() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((path_ / file).parent_path());
    std::ofstream(path_ / file) << text << '\n';
  }

 private:
  std::filesystem::path path_;
};

}  // namespace gridloom::testing
