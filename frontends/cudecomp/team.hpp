// The ranks of a handle, and their contexts.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include <gridloom/context.hpp>
#include <gridloom/tune.hpp>

namespace gridloom::cudecomp {

/// Where a backend's exchanges run.
struct Venue {
  /// Backends that come to the same transport share one, and so can use each other's buffers.
  std::shared_ptr<const Context> context;
  Sync sync = Sync::signal;

  [[nodiscard]] Protocol protocol() const { return {*context->options().transport, sync}; }
};

/// All but the first three functions are collective, and wait no longer than the timeout, if set.
class Team {
 public:
  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  explicit Team(MPI_Comm comm);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// The context on MPI. The first use binds it to the current GPU, or to the host if there is
  /// none.
  const Context& home();
  /// What serves `wanted` here.
  Venue venue(Protocol wanted);

  /// Whether `holds` is true on every rank. `subject` tells a timeout's message what was at stake.
  bool all(bool holds, const char* subject);
  /// The first place at which the ranks' `values` differ, or -1.
  int first_difference(const std::vector<std::int64_t>& values);
  /// Runs `check`, and refuses on all ranks if it throws on any.
  void all_or_none(const std::function<void()>& check);

  /// Raises any error that a GPU has found, and releases what the ranks have dropped.
  void close();

 private:
  std::shared_ptr<Context> open(Transport transport);
  void take_least(std::vector<std::int64_t>& values, const char* subject);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  bool one_host_ = true;
  /// By the transport that was asked for.
  std::map<Transport, std::shared_ptr<Context>> contexts_;
};

}  // namespace gridloom::cudecomp
