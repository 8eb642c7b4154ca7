#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/flush.hpp"
#include "transport/transport.hpp"
#include "transport/ucx/key_store.hpp"
#include "transport/ucx/worker.hpp"

namespace gridloom::transport::ucx {

/// What one context's channels and windows share. It outlives them.
struct Fabric {
  /// Collective.
  explicit Fabric(const Setup& setup);

  group::Group& world;
  Worker& worker;
  bool on_device;
  /// The memory that UCX writes, on all ranks: the GPU's own if it can, and otherwise the host's.
  ucs_memory_type_t memory;
  /// Whether to ask for symmetric keys, and share them.
  bool shares_keys;
  KeyStore keys;
  device::FlushDecision::Method flush = device::FlushDecision::none;
  /// Of all ranks, from the first window on. Plans ask only their peers.
  std::vector<std::string> addresses;

  [[nodiscard]] bool stages_on_host() const { return on_device && memory == UCS_MEMORY_TYPE_HOST; }
};

/// Collective.
std::unique_ptr<Channel> make_channel(Fabric& fabric, const ChannelSpec& spec);
std::unique_ptr<RmaChannel> make_rma_channel(Fabric& fabric, const RmaChannelSpec& spec);

/// Never frees `memory`, because a transfer that cannot be stopped may still use it.
void keep_forever(std::shared_ptr<const void> memory) noexcept;

}  // namespace gridloom::transport::ucx
