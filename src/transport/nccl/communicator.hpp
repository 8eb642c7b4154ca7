#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "transport/nccl/api.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nccl {

/// One of NCCL's communicators, which a context's thread uses and the watchdog may abort.
class Communicator : public std::enable_shared_from_this<Communicator> {
 public:
  /// Collective. One over the context's ranks that nobody else uses while it is held.
  ///
  /// Destroying one waits for peers and for captured graphs, so it never is. The next context of
  /// the same ranks takes it over instead, which also spares that context the slow start.
  static std::shared_ptr<Communicator> borrow(const Setup& setup);

  explicit Communicator(abi::Comm* handle) : handle_(handle) {}

  /// Calls `action` with the handle, unless that has been aborted.
  template <class Action>
  void use(const Action& action) {
    const std::lock_guard lock(in_use_);
    if (!is_aborted_) action(handle_);
  }

  /// While the result lives, `abort` first calls `listener`.
  std::shared_ptr<void> on_abort(std::function<void()> listener);

  // Neither of these waits. While a plan's call is on the GPU, only the watchdog may call them.
  [[nodiscard]] bool has_failed() const;
  /// Releases all waits on the GPU, with their data incomplete.
  void abort();

 private:
  abi::Comm* handle_;
  std::mutex in_use_;
  std::atomic<bool> is_aborted_ = false;
  std::mutex listeners_mutex_;
  std::list<std::function<void()>> listeners_;
};

}  // namespace gridloom::transport::nccl
