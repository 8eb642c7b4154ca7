#pragma once

#include <functional>
#include <memory>

#include "group/node.hpp"
#include "symmetric/heap.hpp"
#include "symmetric/memory_limit.hpp"
#include "symmetric/pages.hpp"

namespace gridloom::symmetric {

using MakePages = std::function<std::unique_ptr<Pages>()>;

/// Collective over `world`. A heap that the ranks of each node share. It fails on all ranks if any
/// of them cannot map a peer's memory. Blocks are checked against `limit`, unless that is null.
std::unique_ptr<Heap> make_node_heap(group::Group& world, std::shared_ptr<const group::Node> node,
                                     group::RetireList& retire_list, const MakePages& make_pages,
                                     const MemoryLimit* limit = nullptr);

}  // namespace gridloom::symmetric
