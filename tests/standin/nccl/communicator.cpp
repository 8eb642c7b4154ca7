#include "standin/nccl/communicator.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "standin/hooks.hpp"

// A program without the stand-in GPU may load this library, to ask for its version.
#pragma weak gridloom_standin_enqueue
#pragma weak gridloom_standin_is_capturing

namespace gridloom::standin::nccl {

/// From one rank to one other.
struct Communicator::Pipe {
  std::atomic<bool> sender_connected;
  std::atomic<bool> receiver_connected;
  /// One more than the size of the receive that is posted, or 0.
  std::atomic<std::size_t> wanted;
  /// How much of `data` the receiver has yet to take.
  std::atomic<std::size_t> filled;
  std::byte data[256 << 10];
};

struct Communicator::Progress {
  bool has_begun = false;
  std::size_t bytes = 0;
};

namespace {

constexpr int max_ranks = 32;
// The memory is a sparse file: a count of the ranks that have come, and then the pipes.
constexpr std::size_t header_bytes = 4096;
constexpr std::size_t memory_bytes = std::size_t{1} << 29;

}  // namespace

Ticket Communicator::issue_ticket() { return Ticket::issue(memory_bytes); }

Communicator::Communicator(Ticket ticket, int rank, int ranks)
    : rank_(rank), ranks_(ranks), memory_(ticket.map(memory_bytes)) {
  static_assert(header_bytes + sizeof(Pipe) * max_ranks * max_ranks <= memory_bytes);
  if (ranks > max_ranks) die("NCCL serves at most {} ranks, not {}", max_ranks, ranks);
  auto& arrived = *reinterpret_cast<std::atomic<int>*>(memory_);
  ++arrived;
  await([&] { return arrived == ranks; });
}

Communicator::Pipe& Communicator::pipe_for(const Operation& operation) const {
  const int peer = operation.peer;
  if (peer < 0 || peer >= ranks_) die("NCCL has no rank {} among {}", peer, ranks_);
  const int index = operation.sends ? rank_ * ranks_ + peer : peer * ranks_ + rank_;
  return reinterpret_cast<Pipe*>(memory_ + header_bytes)[index];
}

void Communicator::connect(const std::vector<Operation>& group, bool is_capturing) const {
  for (const Operation& operation : group) {
    Pipe& pipe = pipe_for(operation);
    auto& mine = operation.sends ? pipe.sender_connected : pipe.receiver_connected;
    if (!mine.exchange(true) && is_capturing) die("NCCL had to connect during a capture");
  }
  for (const Operation& operation : group) {
    const Pipe& pipe = pipe_for(operation);
    await([&] { return pipe.sender_connected && pipe.receiver_connected; });
  }
}

void Communicator::launch(const std::vector<Operation>& group, void* stream) {
  const bool is_capturing = gridloom_standin_is_capturing(stream);
  connect(group, is_capturing);
  if (is_capturing) return gridloom_standin_enqueue(stream, [=, this] { run(group); });
  gridloom_standin_enqueue(stream, [=, this, turn = launched_++] {
    await([&] { return completed_ == turn; });
    run(group);
    ++completed_;
  });
}

void Communicator::run(const std::vector<Operation>& group) {
  const std::lock_guard lock(running_);
  std::vector<Progress> progress(group.size());
  await([&] {
    std::set<const Pipe*> busy;  // The operations of one pipe go in order.
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (progress[i].has_begun && progress[i].bytes == group[i].bytes) continue;
      if (busy.insert(&pipe_for(group[i])).second && !is_cut_) advance(group[i], progress[i]);
    }
    return busy.empty() || is_aborted_;
  });
}

void Communicator::advance(const Operation& operation, Progress& progress) const {
  Pipe& pipe = pipe_for(operation);
  if (!progress.has_begun && operation.sends) {
    if (pipe.wanted != operation.bytes + 1) return;
    pipe.wanted = 0;
  } else if (!progress.has_begun) {
    std::memset(operation.data, 0xcd, operation.bytes);
    pipe.wanted = operation.bytes + 1;
  }
  progress.has_begun = true;

  std::byte* const next = operation.data + progress.bytes;
  const std::size_t filled = pipe.filled;
  if (operation.sends && filled == 0) {
    const std::size_t bytes = std::min(operation.bytes - progress.bytes, sizeof pipe.data);
    std::memcpy(pipe.data, next, bytes);
    progress.bytes += bytes;
    pipe.filled = bytes;
  } else if (!operation.sends && filled != 0) {
    std::memcpy(next, pipe.data, filled);
    progress.bytes += filled;
    pipe.filled = 0;
  }
}

void Communicator::abort() {
  is_aborted_ = true;
  const std::lock_guard lock(running_);
}

void Communicator::require_alive(const char* call) const {
  if (is_aborted_) die("{}: the communicator has been aborted", call);
}

}  // namespace gridloom::standin::nccl
