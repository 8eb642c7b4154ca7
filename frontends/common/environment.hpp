// What the drop-ins ask of their process. A variable that is empty counts as not set.
#pragma once

#include <fmt/core.h>
#include <mpi.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <gridloom/parse.hpp>

namespace gridloom {

inline bool is_mpi_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// Prints a line on the standard error, with this rank's number if MPI is running.
inline void print_message(std::string_view subject, std::string_view message) {
  std::string place(subject);
  if (is_mpi_running()) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    place += fmt::format(" on world rank {}", rank);
  }
  fmt::print(stderr, "gridloom: {}: {}\n", place, message);
}

/// Without the spaces, quotes or line end that a script may have left around it.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view around = " \t\r\n\"'";
  text.remove_suffix(text.size() - (text.find_last_not_of(around) + 1));
  return text.empty() ? text : text.substr(text.find_first_not_of(around));
}

inline std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return trimmed(value != nullptr ? value : "");
}

inline bool is_set(const char* name) { return !variable(name).empty(); }

inline bool is_on(const char* name) {
  return is_set(name) && detail::parse_switch(name, variable(name));
}

/// What lies between the commas of `list`, unless that is nothing.
inline std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    const std::size_t comma = list.find(',');
    const std::string_view item = trimmed(list.substr(0, comma));
    if (!item.empty()) items.push_back(item);
    list.remove_prefix(comma == std::string_view::npos ? list.size() : comma + 1);
  }
  return items;
}

}  // namespace gridloom
