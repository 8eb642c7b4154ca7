// Exchanges as one-sided codes often make them: pack, put to each peer, synchronise the stream,
// `MPI_Barrier`, unpack. Against this, the library shows what keeping the host out of a call saves.
#pragma once

#include <vector>

#include <gridloom/layout.hpp>

#include "bench/backend.hpp"
#include "bench/workload.hpp"

namespace gridloom::cli::baseline {

/// Fills the cells of `to`, and `width` periodic ghosts round them, from their owners in `from`.
/// With ghosts, the input must be the output.
struct Exchange {
  Layout from;
  Layout to;
  std::vector<Bytes> in;
  std::vector<Bytes> out;
  int width = 0;
};

/// Collective. On a GPU, adds a contender with a step for each of `exchanges`, or a note that says
/// why it cannot.
void add_synchronised_puts(Workload& work, Backend& backend, const std::vector<Exchange>& exchanges,
                           int element_bytes);

}  // namespace gridloom::cli::baseline
