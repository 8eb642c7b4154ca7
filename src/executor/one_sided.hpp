#pragma once

#include <memory>
#include <optional>
#include <string>

#include <gridloom/window.hpp>

#include "executor/failure/guards.hpp"
#include "executor/failure/state.hpp"
#include "executor/resources.hpp"

namespace gridloom::executor {

/// Puts, signals and waits on one block: by stores where the peer is mapped, and otherwise through
/// the transport. Its arguments have been checked.
class OneSided {
 public:
  /// Collective.
  OneSided(Resources& resources, std::shared_ptr<symmetric::HeapBlock> data, std::int64_t bytes,
           int signals);

  [[nodiscard]] std::byte* part(int rank) const { return data_->part(rank); }

  void put(const transport::Put& put, Stream stream);
  void wait(Signal signal, Stream stream);
  /// For ranks that do not all map one another.
  void barrier_across_nodes(Stream stream);

  /// A timeout that a kernel found, if the caller has not yet been told.
  std::optional<Error> take_news();
  void release();

 private:
  [[nodiscard]] kernels::Word* word(int rank, std::int64_t offset) const {
    return reinterpret_cast<kernels::Word*>(signals_->part(rank) + offset);
  }
  [[nodiscard]] kernels::Word* word_for_kernels(int rank, std::int64_t offset) const;
  /// Waits for `stream` while taking in other ranks' puts.
  void drain(Stream stream) const;
  void pass(kernels::gpu::Gates gates, Stream stream) const;
  /// What the host does now would be missing from every replay of a graph.
  void refuse_capture(Stream stream) const;
  [[nodiscard]] Error timed_out(int signal) const;

  Resources& resources_;
  FailureState state_;
  bool is_remote_;
  /// The transport needs the host to take puts in, so the host does the waiting too.
  bool waits_on_host_;
  bool signals_in_host_memory_;
  std::shared_ptr<symmetric::HeapBlock> data_;
  std::shared_ptr<symmetric::HeapBlock> signals_;
  std::unique_ptr<transport::RmaChannel> rma_;  ///< Null if no rank needs one, or there is none.
  std::optional<VendorGuard> guard_;
  bool reported_ = false;
};

}  // namespace gridloom::executor
