#include "group/agreement.hpp"

#include <array>
#include <optional>
#include <sstream>

#include "support/digest.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

/// Lower ranks bid more, so a maximum finds the lowest rank for which `holds`.
std::int64_t bid(const Group& group, bool holds) { return holds ? group.size() - group.rank() : 0; }
int winner(const Group& group, std::int64_t best) { return group.size() - static_cast<int>(best); }

[[noreturn]] void raise_everywhere(Group& group, const std::optional<Error>& error, int root) {
  const std::string wire = group.broadcast(
      error ? static_cast<char>(error->kind()) + std::string(error->what()) : "",  //
      root);
  throw Error(static_cast<ErrorKind>(wire[0]), wire.substr(1));
}

Error first_difference(const std::string& subject, int rank, const std::string& mine,
                       const std::string& first) {
  std::istringstream ours(mine);
  std::istringstream theirs(first);
  std::string here;
  std::string there;
  while (here == there && ours) {
    std::getline(ours, here);
    std::getline(theirs, there);
  }
  return {ErrorKind::mismatch,
          fmt::format("{}: the ranks disagree: rank 0 has {}, but rank {} has {}", subject, there,
                      rank, here)};
}

}  // namespace

void agree(Group& group, const std::string& subject, const std::function<void(Shared&)>& check) {
  Shared shared;
  shared.add("call", subject);
  std::optional<Error> error;
  try {
    check(shared);
  } catch (...) {
    error = attributed(current_error(), subject, group.rank());
  }

  const auto mine = static_cast<std::int64_t>(digest(shared.lines()) >> 1U);
  std::array votes{bid(group, error.has_value()), mine, -mine};
  group.reduce(votes, Reduction::max);
  if (votes[0] != 0) raise_everywhere(group, error, winner(group, votes[0]));
  if (votes[1] == -votes[2]) return;

  const std::string first = group.broadcast(shared.lines(), 0);
  if (first != shared.lines()) {
    error = first_difference(subject, group.rank(), shared.lines(), first);
  }
  raise_everywhere(group, error, winner(group, group.max(bid(group, error.has_value()))));
}

void all_or_none(Group& group, const std::string& subject, const std::function<void()>& action) {
  agree(group, subject, [&](Shared&) { action(); });
}

}  // namespace gridloom::group
