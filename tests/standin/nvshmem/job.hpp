// The processes of one job, and the memory that they share.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "standin/processes.hpp"

namespace gridloom::standin::nvshmem {

inline constexpr int max_ranks = 32;
inline constexpr int max_teams = 64;
inline constexpr std::size_t heap_bytes = std::size_t{8} << 30;

/// What a rank brings to a collective call.
struct Note {
  char call[32];
  std::uint64_t argument;  ///< Must be the same on all ranks.
  std::uint64_t value;
};

/// From one rank to one other, for one team. The sender is never more than one call ahead.
struct Mailbox {
  std::atomic<std::uint64_t> sent;
  Note notes[2];
};

/// What the network has written to a rank, and its kernels do not yet see.
struct Unflushed {
  static constexpr std::size_t most_ranges = std::size_t{1} << 20;

  std::atomic_flag locked;
  std::size_t count;
  struct Range {
    std::size_t offset;
    std::size_t bytes;
  } ranges[most_ranges];
  std::byte data[heap_bytes];  ///< At the same offsets as in the heap.
};

Ticket issue_ticket();

class Job {
 public:
  Job(Ticket ticket, int my_rank, int rank_count);

  [[nodiscard]] Mailbox& mailbox(int team, int from, int to) const;
  [[nodiscard]] std::byte* heap_of(int owner) const;
  /// Whether nvshmem_ptr reaches `peer`.
  [[nodiscard]] bool maps(int peer) const {
    return peer / ranks_per_node_ == rank / ranks_per_node_;
  }
  void require_rank(const char* call, int peer) const;
  /// NVSHMEM ends the process when ranks that take turns on a GPU wait for each other.
  void require_concurrency(const char* call) const;

  /// Writes into `owner`'s heap, where it shows only after that rank's next flush.
  void write_unflushed(int owner, std::size_t offset, const void* data, std::size_t bytes) const;
  void flush() const;

  const int rank;
  const int ranks;
  const bool limited;

 private:
  /// Calls `use` with the lock held.
  template <class Use>
  void with_unflushed(int owner, const Use& use) const;

  int ranks_per_node_;
  std::byte* memory_;
};

}  // namespace gridloom::standin::nvshmem
