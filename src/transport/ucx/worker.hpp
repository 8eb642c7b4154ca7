#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "transport/ucx/library.hpp"

namespace gridloom::transport::ucx {

/// A connection to another process, which all contexts share.
struct Endpoint {
  ucp_ep_h handle = nullptr;
  std::atomic<ucs_status_t> status = UCS_OK;
};

/// A UCX context and its worker. Once it has connected, it must last as long as the process: a
/// destructor may not wait for peers, and closing a connection without them can lose what it last
/// sent.
class Worker {
 public:
  /// The one that moves the data of all contexts. Starts UCX on first use.
  static Worker& instance();

  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  [[nodiscard]] ucp_context_h context() const { return context_; }
  [[nodiscard]] ucp_worker_h handle() const { return handle_; }

  /// What another process needs to connect to this one.
  [[nodiscard]] const std::string& address() const { return address_; }
  /// Connects on first use. `address` may be padded.
  const Endpoint& endpoint(const std::string& address);
  [[nodiscard]] std::size_t endpoints() const;

  [[nodiscard]] bool is_gpu_aware() const { return device_memory_.has_value(); }
  /// The type of this build's GPU memory, if this UCX can write it safely. UCX does not see this
  /// library free GPU memory, so a cached registration of it would go stale.
  [[nodiscard]] std::optional<ucs_memory_type_t> device_memory() const {
    return caches_registrations_ ? std::nullopt : device_memory_;
  }
  /// Whether a key that compares equal to another may stand in for it.
  [[nodiscard]] bool compares_keys() const { return compares_keys_; }

  /// Moves what can move, and does not wait.
  void progress() noexcept;

 private:
  ucp_context_h context_ = nullptr;
  ucp_worker_h handle_ = nullptr;
  std::string address_;
  std::optional<ucs_memory_type_t> device_memory_;
  bool caches_registrations_ = true;
  bool compares_keys_ = false;
  /// By the random number that opens each process's address.
  std::map<std::uint64_t, std::unique_ptr<Endpoint>> endpoints_;
};

}  // namespace gridloom::transport::ucx
