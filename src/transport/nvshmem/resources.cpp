#include "transport/nvshmem/resources.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>

#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "group/retire_list.hpp"
#include "support/fail.hpp"
#include "transport/nvshmem/api.hpp"
#include "transport/nvshmem/heap_space.hpp"
#include "transport/nvshmem/startup.hpp"

namespace gridloom::transport::nvshmem {
namespace {

/// The rows or the columns of the ranks, laid out `width` to a row.
struct Partition {
  int width = 0;
  bool rows = false;

  [[nodiscard]] bool joins(int a, int b) const {
    return rows ? a / width == b / width : a % width == b % width;
  }
  [[nodiscard]] int members(int ranks) const { return rows ? width : ranks / width; }
  friend auto operator<=>(const Partition&, const Partition&) = default;
};

struct NvshmemResources {
  group::RetireList retire_list;
  std::map<Partition, std::weak_ptr<Team>> teams;
  HeapSpace space;
};

NvshmemResources& resources() {
  static auto* const only = new NvshmemResources;
  return *only;
}

/// NVSHMEM's collective calls block the thread with no timeout, and use the whole team's barrier.
/// So they come only after an agreement in which every rank has done this.
void settle() {
  group::complete_all();
  if (!api().is_initialized()) fail(ErrorKind::invalid_state, "the program has finalised NVSHMEM");
  device::synchronize_device();
}

/// Running out would end the process. NVSHMEM keeps some for itself, may use several for one team,
/// and makes a row and a column at once.
std::int64_t affordable_teams() {
  const char* limit = std::getenv("NVSHMEM_MAX_TEAMS");
  return ((limit != nullptr ? std::strtol(limit, nullptr, 10) : 32) - 16) / 4;
}

std::optional<Partition> finest_partition(group::Group& world, const std::vector<int>& peers) {
  const int ranks = world.size();
  std::vector<Partition> candidates;
  std::vector<std::int64_t> holds;
  for (int width = 2; width <= ranks / 2; ++width) {
    if (ranks % width != 0) continue;
    for (const bool rows : {true, false}) {
      const Partition& partition = candidates.emplace_back(Partition{width, rows});
      const auto joins = [&](int peer) { return partition.joins(world.rank(), peer); };
      holds.push_back(std::all_of(peers.begin(), peers.end(), joins) ? 1 : 0);
    }
  }
  world.reduce(holds, group::Reduction::min);
  std::optional<Partition> finest;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (holds[i] == 0 || (finest && finest->members(ranks) <= candidates[i].members(ranks)))
      continue;
    finest = candidates[i];
  }
  return finest;
}

}  // namespace

void Team::barrier(Stream stream) {
  const std::uint64_t capture = device::capture_id(stream);
  order_.enter(stream, capture);
  if (api().barrier(handle_, native(stream)) != 0)
    fail(ErrorKind::system, "NVSHMEM's barrier failed");
  order_.leave(stream, capture);
}

std::shared_ptr<std::byte> allocate(group::Group& world, std::int64_t bytes, int ranks_per_gpu,
                                    const std::string& subject) {
  group::all_or_none(world, subject, [&] {
    settle();
    resources().space.require_room(bytes, device::free_bytes() / ranks_per_gpu, is_guest(),
                                   read_environment(find().version));
  });

  auto* const start = static_cast<std::byte*>(api().align(HeapSpace::alignment, bytes));
  // The agreement also keeps peers from writing before the memory is zeroed.
  group::all_or_none(world, subject, [&] {
    if (start == nullptr) resources().space.report_full(bytes);
    resources().space.note_allocated(start, bytes);
    device::fill_zero(start, bytes, {});
    device::synchronize({});
  });

  const std::shared_ptr<std::byte> memory(start, [](std::byte*) {});
  return resources().retire_list.enter(memory, [start, bytes] {
    api().free(start);
    resources().space.note_freed(start, bytes);
  });
}

std::shared_ptr<Team> whole_team() {
  static const auto* const only =
      new std::shared_ptr<Team>(std::make_shared<Team>(NVSHMEM_TEAM_WORLD));
  return *only;
}

std::shared_ptr<Team> team_for(group::Group& world, const std::vector<int>& peers) {
  const std::optional<Partition> partition = finest_partition(world, peers);
  if (!partition) return whole_team();
  auto& teams = resources().teams;
  if (const auto pooled = teams.find(*partition); pooled != teams.end())
    return pooled->second.lock();
  if (!world.all(std::ssize(teams) < affordable_teams())) return whole_team();

  group::all_or_none(world, "making an NVSHMEM team", settle);
  nvshmem_team_t row = NVSHMEM_TEAM_INVALID;
  nvshmem_team_t column = NVSHMEM_TEAM_INVALID;
  const int status =
      api().split_2d(NVSHMEM_TEAM_WORLD, partition->width, nullptr, 0, &row, nullptr, 0, &column);
  if (!world.all(status == 0)) return whole_team();
  api().destroy_team(partition->rows ? column : row);

  auto team = std::make_shared<Team>(partition->rows ? row : column);
  teams[*partition] = team;
  resources().retire_list.enter(team, [key = *partition, handle = team->handle()] {
    api().destroy_team(handle);
    resources().teams.erase(key);
  });
  return team;
}

void collect(group::Group& world) { resources().retire_list.collect(world, settle); }

}  // namespace gridloom::transport::nvshmem
