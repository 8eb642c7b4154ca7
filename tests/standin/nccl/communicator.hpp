#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "standin/processes.hpp"

namespace gridloom::standin::nccl {

struct Operation {
  bool sends;
  int peer;
  std::byte* data;
  std::size_t bytes;
};

/// Promises no more than NCCL does. A send waits for its receive, which holds garbage until it is
/// complete. If their sizes differ, neither ever ends. It is never destroyed.
class Communicator {
 public:
  static Ticket issue_ticket();

  /// Waits for all ranks.
  Communicator(Ticket ticket, int rank, int ranks);

  /// Enqueues the operations, which run side by side, after those of all earlier calls. The first
  /// message between two ranks blocks the thread until the peer has made its call too.
  void launch(const std::vector<Operation>& group, void* stream);

  /// From now on nothing moves, and there is an error to be asked for.
  void cut_link() { is_cut_ = true; }
  [[nodiscard]] bool is_cut() const { return is_cut_; }

  /// Ends all operations, complete or not.
  void abort();
  /// Aborting has freed NCCL's communicator, so this dies after it.
  void require_alive(const char* call) const;

 private:
  struct Pipe;
  struct Progress;

  [[nodiscard]] Pipe& pipe_for(const Operation& operation) const;
  void connect(const std::vector<Operation>& group, bool is_capturing) const;
  void run(const std::vector<Operation>& group);
  void advance(const Operation& operation, Progress& progress) const;

  int rank_;
  int ranks_;
  std::byte* memory_;
  std::uint64_t launched_ = 0;
  std::atomic<std::uint64_t> completed_ = 0;
  std::mutex running_;
  std::atomic<bool> is_cut_ = false;
  std::atomic<bool> is_aborted_ = false;
};

}  // namespace gridloom::standin::nccl
