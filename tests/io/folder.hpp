#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/team.hpp"

namespace gridloom::testing {

/// A temporary folder that the team shares.
class Folder {
 public:
  explicit Folder(const Team& team)
      : team_(team), path_(std::filesystem::temp_directory_path() / "npy-XXXXXX") {
    if (team.rank() == 0) {
      EXPECT_NE(mkdtemp(path_.data()), nullptr);
    }
    MPI_Bcast(path_.data(), static_cast<int>(path_.size()), MPI_CHAR, 0, team.comm());
  }
  ~Folder() {
    on_root([&] { std::filesystem::remove_all(path_); });
  }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  [[nodiscard]] auto entries() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }

  void on_root(const std::function<void()>& action) const {
    team_.barrier();
    if (team_.rank() == 0) action();
    team_.barrier();
  }

  [[nodiscard]] std::string write(const std::string& name, const std::string& bytes) const {
    on_root([&] { std::ofstream(*this / name, std::ios::binary) << bytes; });
    return *this / name;
  }

 private:
  const Team& team_;
  std::string path_;
};

inline std::string contents(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace gridloom::testing
