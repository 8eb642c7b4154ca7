#include "exchange/chunks.hpp"

#include <algorithm>
#include <tuple>

#include "geometry/cut.hpp"

namespace gridloom::exchange {
namespace {

using geometry::View;

struct Keyed {
  std::size_t round;
  int distance;  ///< From the sender up to the receiver, going round.
  int peer;
  std::vector<Transfer> parts;
};

/// Messages end where the contiguous runs of either side do, if those are long enough to be
/// messages. That side then has nothing to pack.
std::int64_t cells_per_chunk(const std::vector<Transfer>& transfers, std::int64_t element_bytes,
                             std::int64_t chunk_bytes) {
  std::int64_t cells = chunk_bytes / element_bytes;
  if (transfers.size() != 1) return cells;
  for (const std::int64_t run : transfers.front().runs) {
    if (run * element_bytes >= chunk_bytes / 4) cells = std::min(cells, run);
  }
  return cells;
}

std::vector<Keyed> in_common_order(const Wiring& wiring, std::int64_t chunk_bytes, int rank,
                                   int ranks, bool sending) {
  std::vector<Keyed> chunks;
  for (const Peer& peer : wiring.network) {
    const std::vector<Transfer>& transfers = sending ? peer.sends : peer.receives;
    const int distance = ((sending ? peer.rank - rank : rank - peer.rank) + ranks) % ranks;
    std::size_t round = 0;
    for (auto& parts :
         regroup(transfers, cells_per_chunk(transfers, wiring.element_bytes, chunk_bytes))) {
      chunks.push_back({round++, distance, peer.rank, std::move(parts)});
    }
  }
  std::sort(chunks.begin(), chunks.end(), [](const Keyed& a, const Keyed& b) {
    return std::tie(a.round, a.distance) < std::tie(b.round, b.distance);
  });
  return chunks;
}

/// Adds the batch between the packed `parts` and their view `end`, and notes if it is needless.
void add_batch(Chunks& chunks, const std::vector<Transfer>& parts, View Transfer::*end,
               std::int64_t element_bytes) {
  copy::Batch& batch = chunks.batches.emplace_back();
  const std::vector<View> packed = packed_views(parts);
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const Transfer& part = parts[p];
    batch.push_back(end == &Transfer::from
                        ? copy::Shape{part.extents, part.from, packed[p], element_bytes}
                        : copy::Shape{part.extents, packed[p], part.*end, element_bytes});
  }

  const std::int64_t cells = cells_of(parts);
  Chunk& chunk = chunks.all.back();
  chunk.bytes = cells * element_bytes;
  const Transfer& first = parts.front();
  if (dense_cells(first.extents, order_of(first.from), first.*end) == cells) {
    chunk.contiguous_at[end == &Transfer::parked ? 1 : 0] = (first.*end).offset * element_bytes;
  }
}

}  // namespace

Chunks chunks_to_send(const Wiring& wiring, std::int64_t chunk_bytes, int rank, int ranks) {
  Chunks chunks;
  for (const Keyed& keyed : in_common_order(wiring, chunk_bytes, rank, ranks, true)) {
    chunks.all.push_back({keyed.peer, 0, {}});
    add_batch(chunks, keyed.parts, &Transfer::from, wiring.element_bytes);
  }
  return chunks;
}

Chunks chunks_to_receive(const Wiring& wiring, std::int64_t chunk_bytes, int rank, int ranks) {
  Chunks chunks;
  for (const Keyed& keyed : in_common_order(wiring, chunk_bytes, rank, ranks, false)) {
    chunks.all.push_back({keyed.peer, 0, {}});
    add_batch(chunks, keyed.parts, &Transfer::to, wiring.element_bytes);
    add_batch(chunks, keyed.parts, &Transfer::parked, wiring.element_bytes);
  }
  return chunks;
}

}  // namespace gridloom::exchange
