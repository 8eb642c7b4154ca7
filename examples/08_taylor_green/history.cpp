#include "history.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "common/program.hpp"

namespace taylor_green {
namespace {

using example::on_root;
using example::Refusal;

constexpr std::string_view columns = "step,time,energy,dissipation,enstrophy";

/// How many bytes the heading and the whole rows from before `step` take.
std::size_t bytes_before(const std::string& path, int step) {
  std::ifstream file(path, std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return 0;
  if (!line.starts_with(columns)) {
    throw Refusal("cannot continue " + path + ": its first line is not " + std::string(columns));
  }
  std::size_t bytes = 0;
  while (!file.eof() && std::strtol(line.c_str(), nullptr, 10) < step) {
    bytes += line.size() + 1;
    std::getline(file, line);
  }
  return bytes;
}

}  // namespace

History::History(std::string path, int first_step) : path_(std::move(path)) {
  on_root([&] {
    const bool continues = first_step > 0 && std::filesystem::is_regular_file(path_);
    const std::size_t kept = continues ? bytes_before(path_, first_step) : 0;
    if (kept > 0) std::filesystem::resize_file(path_, kept);
    file_.open(path_, kept > 0 ? std::ios::app : std::ios::out);
    file_.precision(13);
    if (kept == 0) file_ << columns << '\n';
    flush();
  });
}

void History::add(const Sample& sample) {
  on_root([&] {
    file_ << sample.step << ',' << std::defaultfloat << sample.time << ',' << std::scientific
          << sample.energy << ',' << sample.dissipation << ',' << sample.enstrophy << '\n';
    flush();
  });
}

void History::flush() {
  if (!file_.flush())
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

}  // namespace taylor_green
