#include "history.hpp"

#include <array>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <sstream>
#include <string_view>
#include <system_error>

#include <gridloom/parse.hpp>

#include "common/program.hpp"

namespace taylor_green {
namespace {

using example::on_root;
using example::Refusal;

constexpr std::string_view heading = "step,time,energy,dissipation,enstrophy";

std::array<std::string, 5> cells_of(std::string_view line) {
  std::istringstream stream{std::string(line)};
  std::array<std::string, 5> cells;
  for (std::string& cell : cells) std::getline(stream, cell, ',');
  return cells;
}

bool is_heading(const std::string& line) try {
  const auto found = cells_of(line);
  const auto wanted = cells_of(heading);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    gridloom::detail::parse_choice("column", found[i], {wanted[i]});
  }
  return true;
} catch (const gridloom::Error&) {
  return false;
}

std::string flaw_of_heading(const std::string& line) {
  if (line.find('\r') < line.size() - 1) {
    return "ends in a carriage return alone";
  }
  if (line.find_first_of(";\t") != std::string::npos) return "has semicolons or tabs for commas";
  return "is not " + std::string(heading) + ", in this order";
}

Sample parse_row(const std::string& line) {
  using gridloom::detail::parse_real;
  const auto [step, time, energy, dissipation, enstrophy] = cells_of(line);
  return {int(gridloom::detail::parse_integer("step", step)), parse_real("time", time),
          parse_real("energy", energy), parse_real("dissipation", dissipation),
          parse_real("enstrophy", enstrophy)};
}

/// To within what the file's digits, and other ranks or processors, change.
bool are_close(const Sample& a, const Sample& b) {
  const auto close = [](double x, double y) { return std::abs(x - y) <= 1e-10 * std::abs(y); };
  return close(a.time, b.time) && close(a.energy, b.energy) &&
         close(a.dissipation, b.dissipation) && close(a.enstrophy, b.enstrophy);
}

/// The start of a file that a run keeps.
struct Kept {
  std::size_t bytes = 0;
  bool has_carriage_returns = false;
};

/// Every checkpoint has its row, so a run knows its own file by the row of the sample `first`.
Kept check_rows(const std::string& path, const Sample& first, int last_step) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  const auto refusal = [&](const std::string& why) {
    return Refusal("cannot continue " + path + ": " + why + "; move it, or choose another --csv");
  };

  Kept kept;
  bool has_heading = false;
  bool has_first = false;
  int step = -1;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    const std::string where = "line " + std::to_string(number);
    if (line.find_first_not_of(" \t\r,\uFEFF") == std::string::npos || line.starts_with('#')) {
      // A blank line or a comment.
    } else if (!has_heading) {
      if (!is_heading(line)) throw refusal(where + " " + flaw_of_heading(line));
      has_heading = true;
      kept.has_carriage_returns = line.ends_with('\r');
    } else if (first.step == 0) {
      throw refusal("it holds another run's rows");
    } else if (!has_first || !file.eof()) {  // A job that is killed may leave half a row.
      Sample row{};
      try {
        row = parse_row(line);
      } catch (const gridloom::Error& error) {
        throw refusal("in " + where + ", " + error.what());
      }
      if (row.step <= step) throw refusal("the steps do not rise at " + where);
      step = row.step;
      if (step == first.step && !are_close(row, first)) {
        throw refusal(where + " differs from the checkpoint, so it is rounded or another run's");
      }
      has_first = has_first || step == first.step;
    }
    if (!has_first) kept.bytes += line.size() + 1;
  }
  if (step < 0) return {};
  if (!has_first) {
    throw refusal("it has no row for the checkpoint's step " + std::to_string(first.step) +
                  ", so it is another run's");
  }
  if (step > last_step) throw refusal("its rows from after --end would be lost");
  return kept;
}

}  // namespace

History::History(std::string path, const Sample& first, int last_step) : path_(std::move(path)) {
  on_root([&] {
    Kept kept;
    if (!std::filesystem::is_other(path_)) {  // Such as a pipe, or a terminal.
      lock_.emplace(path_, path_);
      kept = check_rows(path_, first, last_step);
      std::filesystem::resize_file(path_, kept.bytes);
    }
    if (kept.has_carriage_returns) line_end_ = "\r\n";
    file_.open(path_, std::ios::app);
    file_.precision(13);
    if (kept.bytes == 0) file_ << heading << line_end_;
    flush();
  });
}

void History::add(const Sample& sample) {
  on_root([&] {
    file_ << sample.step << ',' << std::defaultfloat << sample.time << ',' << std::scientific
          << sample.energy << ',' << sample.dissipation << ',' << sample.enstrophy << line_end_;
    flush();
  });
}

void History::flush() {
  if (!file_.flush())
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

}  // namespace taylor_green
