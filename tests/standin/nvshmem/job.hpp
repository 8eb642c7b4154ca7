// The processes of one job, and the memory that they share.
#pragma once

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace gridloom::standin::nvshmem {

/// Ends the process, as NVSHMEM or a network would.
template <class... Args>
[[noreturn]] void die(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "stand-in NVSHMEM: {}\n", fmt::format(format, std::forward<Args>(args)...));
  std::abort();
}

/// The number in an environment variable.
int setting(const char* variable, int fallback);

/// Sleeps until `done`.
template <class Condition>
void await(const Condition& done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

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

/// Lets other processes open a job's memory, which has no name and ends with the last of them.
struct Ticket {
  int process;
  int descriptor;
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

  const int rank;
  const int ranks;
  const bool limited;

 private:
  int ranks_per_node_;
  std::byte* memory_;
};

}  // namespace gridloom::standin::nvshmem
