#pragma once

#include <memory>

#include "symmetric/heap.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nvshmem {

/// Collective. NVSHMEM's symmetric heap. The peers that it maps take the direct route, unless
/// `ranks_per_node` puts them on another node. Offsets count from `anchor`, which lies in it.
std::unique_ptr<symmetric::Heap> make_heap(const Setup& setup, group::RetireList& retire_list,
                                           std::shared_ptr<std::byte> anchor);

}  // namespace gridloom::transport::nvshmem
