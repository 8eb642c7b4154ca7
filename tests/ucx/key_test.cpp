// RmaChannel keys and endpoints, with the real UCX.
#include <fmt/core.h>
#include <malloc.h>

#include <list>
#include <set>

#include "support/trial.hpp"
#include "transport/ucx/peer.hpp"
#include "ucx/rig.hpp"

namespace gridloom::testing {
namespace {

using namespace transport::ucx;

constexpr const char* needs_comparison = "this UCX cannot compare keys";

std::int64_t allocated_bytes() { return static_cast<std::int64_t>(mallinfo2().uordblks); }

/// A segment on each rank, with a word in it for every rank to write.
struct Board {
  Board(TimedWork& shared, std::shared_ptr<std::byte> memory, const std::string& card = "")
      : rig(shared),
        segment(rig.fabric, std::move(memory), card.empty() ? 8 * rig.world->size() : 0),
        addresses(rig.world->gather_padded(rig.fabric.worker.address())),
        cards(rig.world->gather_padded(card.empty() ? segment.card(0) : card)) {
    peers.reserve(cards.size());
  }

  explicit Board(TimedWork& shared) : Board(shared, words(shared.world->size())) {}

  static std::shared_ptr<std::byte> words(int count) {
    const auto all = std::make_shared<std::vector<std::int64_t>>(count);
    return {all, reinterpret_cast<std::byte*>(all->data())};
  }

  void unpack_keys() {
    for (int rank = 0; rank < rig.world->size(); ++rank) {
      if (rank != me) peers.emplace_back(rig.fabric, rank, addresses[rank], cards[rank]);
    }
  }

  /// Collective. Every rank writes to every other, and checks what it was sent.
  void expect_traffic(std::int64_t step) const {
    const auto word = [&](int from, int to) { return (step * 1000 + from) * 1000 + to; };
    for (const Peer& peer : peers) {
      const std::int64_t value = word(me, peer.rank());
      peer.await(peer.put(8 * me, reinterpret_cast<const std::byte*>(&value), 8));
    }
    rig.world->barrier();
    const auto* found = reinterpret_cast<const std::int64_t*>(segment.data());
    for (const Peer& peer : peers) EXPECT_EQ(found[peer.rank()], word(peer.rank(), me));
    rig.world->barrier();
  }

  TimedWork& rig;
  int me = rig.world->rank();
  Segment segment;
  std::vector<std::string> addresses;
  std::vector<std::string> cards;
  std::vector<Peer> peers;
};

std::size_t distinct_keys(const std::list<Board>& boards) {
  std::set<void*> keys;
  for (const Board& board : boards) {
    for (const Peer& peer : board.peers) keys.insert(peer.key().get());
  }
  return keys.size();
}

/// Returns how many keys 30 segments take, after traffic through all of them.
std::size_t keys_for_thirty_segments(const Team& team, int shared_keys) {
  TimedWork rig(team, Memory::host, {.shared_keys = shared_keys});
  std::list<Board> boards;
  {
    Board first(rig);  // So that connecting is not counted.
    first.unpack_keys();
    first.expect_traffic(1);
  }
  for (int i = 0; i < 30; ++i) boards.emplace_back(rig);
  const std::int64_t before = allocated_bytes();
  for (Board& board : boards) board.unpack_keys();
  const std::int64_t bytes = allocated_bytes() - before;
  const std::size_t keys = distinct_keys(boards);
  if (team.rank() == 0) {
    fmt::print("shared_keys = {}: {} keys in {} bytes of heap\n", shared_keys, keys, bytes);
  }

  std::int64_t step = 1;
  for (const Board& board : boards) board.expect_traffic(++step);
  // The first segment is the one whose key the others share.
  while (boards.size() > 1) boards.pop_front();
  boards.front().expect_traffic(++step);
  boards.clear();
  EXPECT_EQ(rig.fabric.keys.size(), 0U);
  return keys;
}

TEST_ON(12, UcxKeys, ThirtySegmentsOnTwelveRanks) {
  if (!is_ucx_run()) GTEST_SKIP() << needs_ucx;
  EXPECT_EQ(keys_for_thirty_segments(team, 0), 330U);
  if (Worker::instance().compares_keys()) {
    EXPECT_LE(keys_for_thirty_segments(team, 1024), 30U);
  } else {
    EXPECT_EQ(keys_for_thirty_segments(team, 1024), 330U);
  }
}

/// Shared memory that UCX allocates. Its key holds the address at which a peer has mapped it.
std::unique_ptr<Board> board_in_shared_memory(TimedWork& rig) {
  ucp_context_h context = rig.fabric.worker.context();
  ucp_mem_map_params_t params{};
  params.field_mask = UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS;
  params.length = 4096;
  params.flags = UCP_MEM_MAP_ALLOCATE | symmetric_key_flag;
  ucp_mem_h handle = nullptr;
  check(api().mem_map(context, &params, &handle), "ucp_mem_map");
  ucp_mem_attr_t facts{};
  facts.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS;
  check(GRIDLOOM_SYMBOL(api().library, ucp_mem_query)(handle, &facts), "ucp_mem_query");

  const CardHeader header{0, reinterpret_cast<std::uint64_t>(facts.address), 4096};
  std::string card(reinterpret_cast<const char*>(&header), sizeof header);
  void* packed = nullptr;
  std::size_t length = 0;
  check(api().rkey_pack(context, handle, &packed, &length), "ucp_rkey_pack");
  card.append(static_cast<const char*>(packed), length);
  api().rkey_buffer_release(packed);
  const std::shared_ptr<std::byte> memory(static_cast<std::byte*>(facts.address),
                                          [=](std::byte*) { api().mem_unmap(context, handle); });
  return std::make_unique<Board>(rig, memory, card);
}

TEST_ON(4, UcxKeys, UnequalOnesStayApart) {
  if (!is_ucx_run()) GTEST_SKIP() << needs_ucx;
  if (!Worker::instance().compares_keys()) GTEST_SKIP() << needs_comparison;
  if (std::getenv("UCX_MM_ERROR_HANDLING") == nullptr) {
    GTEST_SKIP() << "needs UCX_MM_ERROR_HANDLING=y, without which UCX uses no shared memory";
  }
  TimedWork rig(team, Memory::host);
  const auto board = board_in_shared_memory(rig);
  board->unpack_keys();
  for (const Peer& peer : board->peers) EXPECT_EQ(peer.key().use_count(), 1);
  board->expect_traffic(1);
}

// Endpoints last as long as the process, so this must be the first test that uses UCX.
TEST_ON(12, UcxEndpoints, ExistOnlyForPeers) {
  if (!is_ucx_run()) GTEST_SKIP() << needs_ucx;
  if (!team.all(Worker::instance().endpoints() == 0)) GTEST_SKIP() << "needs a run of its own";
  const Context context = team.context({.ranks_per_node = 1});
  const Pencils pencils(context, {12, 12, 12}, {.ranks = {3, 4}});
  Array<double> array(context, 1);
  const Window<double> unused(context, array);
  Trial::transpose(context, pencils.along(0), pencils.along(1)).exercise();
  EXPECT_EQ(Worker::instance().endpoints(), 2U);
  team.barrier();
  Trial::transpose(context, pencils.along(1), pencils.along(2)).exercise();
  EXPECT_EQ(Worker::instance().endpoints(), 2U + 3U);
}

}  // namespace
}  // namespace gridloom::testing
