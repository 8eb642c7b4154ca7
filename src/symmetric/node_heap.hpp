#pragma once

#include <memory>

#include "group/node.hpp"
#include "symmetric/heap.hpp"
#include "symmetric/pages.hpp"

namespace gridloom::symmetric {

/// Collective over `world`. A heap that the ranks of each node share. It fails on all ranks if any
/// of them cannot map a peer's memory.
std::unique_ptr<Heap> make_node_heap(group::Group& world, const group::Node& node,
                                     group::Ledger& ledger, std::unique_ptr<Pages> pages);

}  // namespace gridloom::symmetric
