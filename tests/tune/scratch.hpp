#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace gridloom::testing {

inline std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// A folder of this process's own, for one tuning file.
struct TuningFolder {
  TuningFolder() { file = std::string(mkdtemp(folder.data())) + "/tuning.json"; }
  TuningFolder(const TuningFolder&) = delete;
  TuningFolder& operator=(const TuningFolder&) = delete;
  ~TuningFolder() { std::filesystem::remove_all(folder); }

  [[nodiscard]] std::string read() const { return read_file(file); }
  void write(const std::string& text) const { std::ofstream(file) << text; }

  std::string folder = std::filesystem::temp_directory_path() / "gridloom-XXXXXX";
  std::string file;
};

}  // namespace gridloom::testing
