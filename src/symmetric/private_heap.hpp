#pragma once

#include <memory>

#include "group/group.hpp"
#include "symmetric/heap.hpp"

namespace gridloom::symmetric {

/// Collective. A heap on the current GPU that no other rank maps. It is made of plain allocations,
/// so it also works where the driver has no virtual memory mappings.
std::unique_ptr<Heap> make_private_heap(group::Group& world, group::RetireList& retire_list);

}  // namespace gridloom::symmetric
