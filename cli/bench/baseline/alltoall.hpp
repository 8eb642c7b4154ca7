#pragma once

#include <cstdint>
#include <vector>

#include "bench/baseline/packing.hpp"
#include "world.hpp"

namespace gridloom::cli::baseline {

/// A transpose as pack, `MPI_Alltoallv` and unpack, or as one local copy where a rank has no peers.
class Alltoall {
 public:
  /// Collective. The peers are the ranks whose places in `grid` differ only on `grid_axis`.
  Alltoall(const Backend& backend, const MessageBuffers& buffers, const Layout& from,
           const Layout& to, const AxisList<int>& grid, int grid_axis, int element_bytes);
  Alltoall(const Alltoall&) = delete;
  Alltoall& operator=(const Alltoall&) = delete;
  ~Alltoall();

  void run(const std::byte* in, std::byte* out) const;

 private:
  /// The blocks of a send or receive buffer, in elements.
  struct Messages {
    std::vector<int> counts;
    std::vector<int> offsets;
    std::int64_t total = 0;

    /// Returns where the new block lies.
    geometry::View append(const Box& box, const Order& order);
  };

  MessageBuffers buffers_;
  world::Communicator peers_;
  int element_bytes_;
  MPI_Datatype element_;
  Messages sent_;
  Messages received_;
  BlockCopy local_;
  BlockCopy pack_;
  BlockCopy unpack_;
};

}  // namespace gridloom::cli::baseline
