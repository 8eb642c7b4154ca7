#include "standin/nvshmem/job.hpp"

#include <cstring>
#include <span>

namespace gridloom::standin::nvshmem {
namespace {

// The memory is a sparse file: all the mailboxes, and then for each rank its heap and what has not
// been flushed into that.
constexpr std::size_t mailbox_bytes = std::size_t{1} << 30;
constexpr std::size_t rank_bytes = 2 * heap_bytes + (std::size_t{1} << 30);
static_assert(sizeof(Mailbox) * max_teams * max_ranks * max_ranks <= mailbox_bytes);
static_assert(heap_bytes + sizeof(Unflushed) <= rank_bytes);

constexpr std::size_t bytes_for(int ranks) { return mailbox_bytes + rank_bytes * ranks; }

}  // namespace

Ticket issue_ticket() { return Ticket::issue(bytes_for(max_ranks)); }

Job::Job(Ticket ticket, int my_rank, int rank_count)
    : rank(my_rank),
      ranks(rank_count),
      limited(ranks > 1 && setting("GRIDLOOM_STANDIN_TIME_SLICED", 0) == 1),
      ranks_per_node_(setting("GRIDLOOM_STANDIN_NVSHMEM_NODE", 1)) {
  if (ranks > max_ranks) die("it serves at most {} ranks, not {}", max_ranks, ranks);
  if (ranks_per_node_ < 1) die("GRIDLOOM_STANDIN_NVSHMEM_NODE must be at least 1");
  require_rank("initialisation", rank);
  memory_ = ticket.map(bytes_for(ranks));
}

Mailbox& Job::mailbox(int team, int from, int to) const {
  return reinterpret_cast<Mailbox*>(memory_)[(team * ranks + from) * ranks + to];
}

std::byte* Job::heap_of(int owner) const { return memory_ + bytes_for(owner); }

void Job::require_rank(const char* call, int peer) const {
  if (peer < 0 || peer >= ranks) die("{}: there is no rank {} among {}", call, peer, ranks);
}

void Job::require_concurrency(const char* call) const {
  if (limited) die("{}: not supported when ranks share a GPU without MPS", call);
}

template <class Use>
void Job::with_unflushed(int owner, const Use& use) const {
  auto& unflushed = *reinterpret_cast<Unflushed*>(heap_of(owner) + heap_bytes);
  await([&] { return !unflushed.locked.test_and_set(); });
  use(unflushed);
  unflushed.locked.clear();
}

void Job::write_unflushed(int owner, std::size_t offset, const void* data,
                          std::size_t bytes) const {
  with_unflushed(owner, [&](Unflushed& unflushed) {
    if (unflushed.count == Unflushed::most_ranges) die("rank {} never flushes", owner);
    std::memcpy(unflushed.data + offset, data, bytes);
    unflushed.ranges[unflushed.count++] = {offset, bytes};
  });
}

void Job::flush() const {
  with_unflushed(rank, [&](Unflushed& unflushed) {
    for (const auto& [offset, bytes] : std::span(unflushed.ranges, unflushed.count)) {
      std::memcpy(heap_of(rank) + offset, unflushed.data + offset, bytes);
    }
    unflushed.count = 0;
  });
}

}  // namespace gridloom::standin::nvshmem
