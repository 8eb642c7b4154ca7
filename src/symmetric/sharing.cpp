#include "symmetric/sharing.hpp"

#include <array>

#include "support/fail.hpp"
#include "symmetric/private_heap.hpp"

namespace gridloom::symmetric {
namespace {

/// Collective over the node alone.
bool can_share(const std::shared_ptr<const group::Node>& node, group::RetireList& retire_list,
               const MakePages& make_pages) {
  try {
    make_node_heap(node->members(), node, retire_list, make_pages);
    return true;
  } catch (const Error&) {
    if (node->members().is_broken()) throw;
    return false;
  }
}

/// Collective. Tells the user how many nodes are split.
void announce(group::Group& world, const group::Node& node, bool is_split, const Error& cause) {
  const bool is_first = node.place() == 0;
  std::array<std::int64_t, 2> nodes{is_first && is_split && node.size() > 1, is_first};
  world.reduce(nodes, group::Reduction::sum);
  if (nodes[0] == 0 || world.rank() != 0) return;
  fmt::print(stderr,
             "gridloom: ranks cannot map each other's memory on {} of {} nodes, so exchanges there "
             "take the network route. {}\n",
             nodes[0], nodes[1], cause.what());
}

}  // namespace

std::unique_ptr<Heap> share_memory(group::Group& world, std::shared_ptr<const group::Node>& node,
                                   group::RetireList& retire_list, const MakePages& make_pages,
                                   const MemoryLimit* limit) {
  try {
    return make_node_heap(world, node, retire_list, make_pages, limit);
  } catch (const Error& error) {
    if (world.is_broken() || node->members().is_broken()) throw;
    const bool stays_whole = can_share(node, retire_list, make_pages);
    announce(world, *node, !stays_whole, error);
    const int first_rank = stays_whole ? node->ranks().front() : world.rank();
    node = std::make_shared<group::Node>(world, world.split(first_rank));
  }
  return make_node_heap(world, node, retire_list, make_pages, limit);
}

std::unique_ptr<Heap> share_device_memory(group::Group& world,
                                          std::shared_ptr<const group::Node> node,
                                          group::RetireList& retire_list, std::int64_t capacity) {
  try {
    return share_memory(
        world, node, retire_list, [&] { return device_pages(capacity); }, nullptr);
  } catch (const Error& error) {
    if (world.is_broken() || node->members().is_broken()) throw;
    announce(world, *node, true, error);
  }
  return make_private_heap(world, retire_list);
}

}  // namespace gridloom::symmetric
