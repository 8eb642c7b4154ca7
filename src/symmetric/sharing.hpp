// Finds out which ranks can map each other's memory.
#pragma once

#include <memory>

#include "symmetric/node_heap.hpp"

namespace gridloom::symmetric {

/// As `make_node_heap`, but a node whose ranks cannot map each other is split into single ranks,
/// with a notice. `node` is then this rank's new one. The other nodes stay whole.
std::unique_ptr<Heap> share_memory(group::Group& world, std::shared_ptr<const group::Node>& node,
                                   group::RetireList& retire_list, const MakePages& make_pages,
                                   const MemoryLimit* limit);

/// The same on the current GPU, of a host whose GPUs have `capacity` bytes together. If a driver
/// has no virtual memory mappings at all, every rank gets a private heap.
std::unique_ptr<Heap> share_device_memory(group::Group& world,
                                          std::shared_ptr<const group::Node> node,
                                          group::RetireList& retire_list, std::int64_t capacity);

}  // namespace gridloom::symmetric
