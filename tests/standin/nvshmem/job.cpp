#include "standin/nvshmem/job.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace gridloom::standin::nvshmem {
namespace {

// The memory is a sparse file: all the mailboxes, and then each rank's heap.
constexpr std::size_t mailbox_bytes = std::size_t{1} << 30;
static_assert(sizeof(Mailbox) * max_teams * max_ranks * max_ranks <= mailbox_bytes);

constexpr std::size_t bytes_for(int ranks) { return mailbox_bytes + heap_bytes * ranks; }

std::byte* open_memory(Ticket ticket, int ranks) {
  const std::string path = fmt::format("/proc/{}/fd/{}", ticket.process, ticket.descriptor);
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) die("cannot open the job's memory, {}: {}", path, std::strerror(errno));
  void* memory = mmap(nullptr, bytes_for(ranks), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) die("cannot map the job's memory: {}", std::strerror(errno));
  madvise(memory, bytes_for(ranks), MADV_DONTDUMP);
  close(descriptor);
  return static_cast<std::byte*>(memory);
}

}  // namespace

int setting(const char* variable, int fallback) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : fallback;
}

Ticket issue_ticket() {
  const int descriptor = memfd_create("stand-in NVSHMEM", MFD_CLOEXEC);
  if (descriptor < 0 || ftruncate(descriptor, bytes_for(max_ranks)) != 0) {
    die("cannot create the job's memory: {}", std::strerror(errno));
  }
  return {getpid(), descriptor};
}

Job::Job(Ticket ticket, int my_rank, int rank_count)
    : rank(my_rank),
      ranks(rank_count),
      limited(ranks > 1 && setting("GRIDLOOM_STANDIN_TIME_SLICED", 0) == 1),
      ranks_per_node_(setting("GRIDLOOM_STANDIN_NVSHMEM_NODE", 1)) {
  if (ranks > max_ranks) die("it serves at most {} ranks, not {}", max_ranks, ranks);
  if (ranks_per_node_ < 1) die("GRIDLOOM_STANDIN_NVSHMEM_NODE must be at least 1");
  require_rank("initialisation", rank);
  memory_ = open_memory(ticket, ranks);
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

}  // namespace gridloom::standin::nvshmem
