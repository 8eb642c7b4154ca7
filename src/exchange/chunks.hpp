// How blocks are cut into messages for the network route.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "copy/batches.hpp"
#include "exchange/wiring.hpp"

namespace gridloom::exchange {

/// Part of one field, packed in the sender's memory order.
struct Chunk {
  int peer = 0;
  std::int64_t bytes = 0;
  /// Where it lies, in bytes, if it needs no packing there. A send has only the first; a receive
  /// has one for the array and one for the workspace.
  std::array<std::optional<std::int64_t>, 2> contiguous_at;
};

struct Chunks {
  /// All ranks order their chunks by one key, so the earliest unfinished one is at the front on
  /// both of its ranks. A few slots shared by all peers therefore cannot deadlock.
  std::vector<Chunk> all;
  /// Batch `i` packs send `i`. Batches `2i` and `2i + 1` unpack receive `i` into the array and into
  /// the workspace.
  std::vector<copy::Batch> batches;
};

Chunks chunks_to_send(const Wiring& wiring, std::int64_t chunk_bytes, int rank, int ranks);
Chunks chunks_to_receive(const Wiring& wiring, std::int64_t chunk_bytes, int rank, int ranks);

}  // namespace gridloom::exchange
