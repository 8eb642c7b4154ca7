#include "standin/nvshmem/teams.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gridloom::standin::nvshmem {

Teams::Teams(const Job& job)
    : job_(job), capacity_(std::min(setting("NVSHMEM_MAX_TEAMS", 32) / 2, max_teams)) {
  for (int rank = 0; rank < job.ranks; ++rank) members_[world].push_back(rank);
}

std::uint64_t Teams::meet(int team, const char* call, std::uint64_t argument, std::uint64_t value) {
  const std::vector<int> members = members_of(team, call);
  if (meeting_[team].exchange(true)) {
    die("{} on rank {}: two barriers of team {} at once", call, job_.rank, team);
  }

  Note mine{{}, argument, value};
  std::strncpy(mine.call, call, sizeof mine.call - 1);
  for (const int peer : members) {
    Mailbox& outbox = job_.mailbox(team, job_.rank, peer);
    outbox.notes[(outbox.sent + 1) % 2] = mine;
    ++outbox.sent;
  }

  for (const int peer : members) {
    const std::uint64_t round = job_.mailbox(team, job_.rank, peer).sent;
    const Mailbox& inbox = job_.mailbox(team, peer, job_.rank);
    await([&] { return inbox.sent >= round; });
    const Note& theirs = inbox.notes[round % 2];
    if (std::strcmp(theirs.call, mine.call) != 0 || theirs.argument != argument) {
      die("unequal collective calls: {}({}) on rank {}, but {}({}) on rank {}", call, argument,
          job_.rank, theirs.call, theirs.argument, peer);
    }
    value |= theirs.value;
  }
  meeting_[team] = false;
  return value;
}

std::pair<int, int> Teams::split(int parent, int width) {
  const char* call = "nvshmem_team_split_2d";
  if (width < 1) die("{}: the range is {}", call, width);
  const std::vector<int> all = members_of(parent, call);
  const int me = static_cast<int>(std::ranges::find(all, job_.rank) - all.begin());

  std::uint64_t taken = meet(parent, call, width, handles());
  const auto take_handle = [&] {
    const int handle = std::countr_one(taken);
    if (handle >= capacity_) die("{}: no more teams; raise NVSHMEM_MAX_TEAMS", call);
    taken |= std::uint64_t{1} << handle;
    return handle;
  };
  const int row = take_handle();
  const int column = take_handle();

  const std::lock_guard lock(mutex_);
  for (int i = 0; i < std::ssize(all); ++i) {
    if (i / width == me / width) members_[row].push_back(all[i]);
    if (i % width == me % width) members_[column].push_back(all[i]);
  }
  return {row, column};
}

void Teams::destroy(int team) {
  if (team == world) die("nvshmem_team_destroy: the world cannot be destroyed");
  meet(team, "nvshmem_team_destroy");
  const std::lock_guard lock(mutex_);
  members_[team].clear();
}

std::vector<int> Teams::members_of(int team, const char* call) const {
  const std::lock_guard lock(mutex_);
  if (team < 0 || team >= max_teams || members_[team].empty()) {
    die("{} on rank {}: there is no team {}", call, job_.rank, team);
  }
  return members_[team];
}

std::uint64_t Teams::handles() const {
  const std::lock_guard lock(mutex_);
  std::uint64_t bits = 0;
  for (int team = 0; team < max_teams; ++team) {
    if (!members_[team].empty()) bits |= std::uint64_t{1} << team;
  }
  return bits;
}

}  // namespace gridloom::standin::nvshmem
