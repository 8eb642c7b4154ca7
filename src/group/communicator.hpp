// What a group stands on: MPI, or the links that a Bootstrap has set up.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace gridloom::group {

/// Tags on a group's communicator.
enum Tag { setup_tag, notice_tag, exit_tag, message_tag, collective_tag, first_plan_tag = 16 };

enum class Reduction { min, max, sum };

/// An operation under way. If it is dropped before it is complete, its memory must be kept.
class Request {
 public:
  virtual ~Request() = default;
  /// Moves what can move, and says whether it is complete.
  virtual bool test() = 0;
};

using Requests = std::vector<std::unique_ptr<Request>>;

inline bool are_complete(const Requests& requests) {
  for (const auto& request : requests) {
    if (!request->test()) return false;
  }
  return true;
}

/// A message that has arrived, and that no receive has matched.
struct Envelope {
  int sender = 0;
  std::size_t bytes = 0;
};

/// Numbered ranks, with messages and collectives of their own. No call waits for a peer, except in
/// an `Await`. Messages between two ranks with one tag match in the order of posting.
class Communicator {
 public:
  /// Returns once the request is complete, or throws.
  using Await = std::function<void(Request&)>;

  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// MPI_COMM_NULL unless it stands on MPI.
  [[nodiscard]] virtual MPI_Comm handle() const = 0;
  [[nodiscard]] bool uses_mpi() const { return handle() != MPI_COMM_NULL; }
  /// False in a forked child, and after MPI_Finalize if it stands on MPI.
  [[nodiscard]] virtual bool is_open() const noexcept = 0;

  virtual std::unique_ptr<Request> send(int peer, Tag tag, std::span<const std::byte> bytes) = 0;
  virtual std::unique_ptr<Request> receive(int peer, Tag tag, std::span<std::byte> bytes) = 0;
  /// Sends a copy of a few `bytes` to each of `ranks`, and never asks what became of it.
  virtual void post(std::span<const int> ranks, Tag tag,
                    std::span<const std::byte> bytes) noexcept = 0;
  virtual std::optional<Envelope> probe(Tag tag) = 0;

  // The rest are collective, and work in place.

  virtual std::unique_ptr<Request> barrier() = 0;
  /// `values` holds 64-bit integers.
  virtual std::unique_ptr<Request> reduce(std::span<std::byte> values, Reduction reduction) = 0;
  virtual std::unique_ptr<Request> broadcast(std::span<std::byte> bytes, int root) = 0;
  /// `everyone` has an equal part for each rank.
  virtual std::unique_ptr<Request> gather(std::span<std::byte> everyone) = 0;

  virtual std::shared_ptr<Communicator> duplicate(const Await& await) = 0;
  /// MPI waits in these two by itself, with no limit.
  virtual std::shared_ptr<Communicator> same_host(const Await& await) = 0;
  virtual std::shared_ptr<Communicator> split(int color, const Await& await) = 0;

  /// No message is on its way to this rank, and none will be. The destructor never calls MPI.
  virtual void free() = 0;
};

}  // namespace gridloom::group
