#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "group/communicator.hpp"
#include "group/exit_notices.hpp"

namespace gridloom::group {

/// Whether MPI has been initialised and not yet finalised.
bool mpi_is_running() noexcept;

/// Throws unless `code` is MPI_SUCCESS.
void check_mpi(int code, const char* call);

/// A private communicator whose collectives time out, and advance started plans while they wait.
/// After one that timed out, was interrupted or lacked a rank that has left, the group is broken,
/// and refuses further collectives.
class Group {
 public:
  /// Collective over `comm`.
  static std::shared_ptr<Group> duplicate(MPI_Comm comm, double timeout);
  /// Collective. `comm` is the group's alone from now on.
  static std::shared_ptr<Group> on(std::shared_ptr<Communicator> comm, double timeout);

  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] double timeout() const { return timeout_; }
  [[nodiscard]] bool uses_mpi() const { return comm_->uses_mpi(); }
  [[nodiscard]] bool is_broken() const { return !exit_notices_->is_sound(); }
  [[nodiscard]] ExitNotices& exit_notices() const { return *exit_notices_; }

  /// Keeps `memory`, which peers may still write, until all ranks have let go of the group.
  void hold_until_freed(const std::shared_ptr<const void>& memory) const noexcept;

  /// For this layer and the MPI transport alone.
  friend Communicator& communicator_of(const Group& group) { return *group.comm_; }

  // The rest are collective.

  /// The ranks that share memory with this one, in the same order.
  std::shared_ptr<Group> same_host();
  /// The ranks that give the same `color`, in the same order.
  std::shared_ptr<Group> split(int color);

  void barrier();
  void reduce(std::span<std::int64_t> values, Reduction reduction);
  std::int64_t max(std::int64_t value);
  bool all(bool value) { return max(value ? 0 : 1) == 0; }
  std::string broadcast(std::string text, int root);

  template <class T>
  std::vector<T> gather(const T& mine) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> everyone(size_);
    gather_bytes(&mine, everyone.data(), sizeof(T));
    return everyone;
  }

  /// Sends `mine[i]` to `peers[i]`, and returns what each sent back. The peers list this rank too.
  template <class T>
  std::vector<T> swap(const std::vector<int>& peers, std::vector<T> mine) {
    static_assert(std::is_trivially_copyable_v<T>);
    swap_bytes(peers, mine.data(), sizeof(T));
    return mine;
  }

  /// As `gather` and `swap`, for bytes of any length. All are padded with zeros to the longest.
  std::vector<std::string> gather_padded(std::string mine);
  std::vector<std::string> swap_padded(const std::vector<int>& peers, std::string mine);

 private:
  /// What MPI may still touch after a timeout, and is then never freed.
  struct Pending {
    std::vector<std::byte> bytes;
    Requests requests;
  };

  Group(std::shared_ptr<Communicator> comm, double timeout, int context_rank);

  std::unique_ptr<Pending> begin(std::size_t bytes) const;
  void complete(std::unique_ptr<Pending>& pending);
  void gather_bytes(const void* mine, void* everyone, std::size_t bytes);
  void swap_bytes(const std::vector<int>& peers, void* values, std::size_t bytes);

  std::shared_ptr<Communicator> comm_;
  double timeout_;
  int rank_;
  int size_;
  int context_rank_;
  std::shared_ptr<ExitNotices> exit_notices_;
};

}  // namespace gridloom::group
