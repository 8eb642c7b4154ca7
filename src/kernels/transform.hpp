#pragma once

#include <span>
#include <vector>

#include "kernels/host/host_copy.hpp"
#include "kernels/kernel_cache.hpp"

namespace gridloom::kernels {

/// One slice of a step that has arithmetic. Each tile is loaded, transformed in the cache, and
/// stored wherever the slice's transfers say. On a GPU they must all go to one place.
class Transform {
 public:
  /// The memory that it stores to. Direct peer `p` of the slice is `first_peer + p`.
  enum Target { own, slice_buffer, first_peer };

  Transform(KernelCache& cache, const schedule::Step& step, const schedule::Slice& slice);

  /// A wave is one tile for each thread.
  [[nodiscard]] std::size_t waves() const;
  /// All addresses are the starts of arrays. Allocates nothing.
  void run(std::size_t wave, const std::byte* source, std::span<std::byte* const> targets,
           Stream stream) const;

 private:
  /// Some of the slice's cells, and where they go.
  struct Store {
    Box cells;
    int target;
    geometry::View view;
    std::int64_t bytes_per_call;  ///< That the target takes.
  };

  struct Tile {
    const TileShape* shape;
    std::int64_t from_offset;
    std::int64_t to_offset;  ///< In the only target.
    /// By target, from the tile's buffer, if there are several.
    std::vector<std::pair<int, HostCopy>> copies;
  };

  static std::vector<Store> stores_of(const schedule::Step& step, const schedule::Slice& slice);
  void run_tile(const Tile& tile, const std::byte* source, std::span<std::byte* const> targets,
                int thread, Stream stream) const;

  const KernelCache* cache_;
  int only_target_ = own;
  std::vector<Tile> tiles_;
};

}  // namespace gridloom::kernels
