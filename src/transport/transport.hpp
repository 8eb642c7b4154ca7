// What carries the network route. A transport moves bytes between ranks, and knows no layouts.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <gridloom/options.hpp>

#include "group/group.hpp"
#include "schedule/machine.hpp"
#include "symmetric/heap.hpp"
#include "transport/adapters.hpp"
#include "transport/channel.hpp"
#include "transport/grouped_channel.hpp"
#include "transport/rma_channel.hpp"

namespace gridloom::transport {

using schedule::Abilities;

/// A running transport. It overrides what its abilities promise. All ranks open things together,
/// and that fails on all of them or on none.
class TransportBackend {
 public:
  virtual ~TransportBackend() = default;

  [[nodiscard]] virtual Abilities abilities() const = 0;

  /// The symmetric heap, if the transport must supply it.
  virtual std::unique_ptr<symmetric::Heap> make_heap(group::RetireList& /*retire_list*/) {
    return nullptr;
  }

  virtual std::unique_ptr<Channel> open_channel(const ChannelSpec& /*spec*/) { return nullptr; }
  virtual std::unique_ptr<GroupedChannel> open_grouped_channel(const GroupedChannelSpec& /*spec*/) {
    return nullptr;
  }
  virtual std::unique_ptr<RmaChannel> open_rma_channel(const RmaChannelSpec& /*spec*/) {
    return nullptr;
  }
};

/// What a transport is started with.
struct Setup {
  group::Group& world;
  const ContextOptions& options;
  int gpu = -1;  ///< The ordinal, or -1 in a host context.
  bool one_host = true;
  /// Whether any rank will need the network route.
  bool has_network = false;
  /// The most ranks that any GPU serves, and whether any of those take turns in time slices.
  int ranks_per_gpu = 0;
  bool time_sliced = false;
  Adapters adapters = list_adapters();  ///< This host's.
};

/// Rank 0 prints `text` to standard error, unless this process already has.
void print_once(const group::Group& world, const std::string& text);

/// Whether a transport can be used in this process.
struct Availability {
  bool built = false;
  bool usable = false;
  std::string detail;  ///< Its version, or the reason why not.
};

}  // namespace gridloom::transport
