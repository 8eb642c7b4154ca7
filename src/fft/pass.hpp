#pragma once

#include <deque>
#include <vector>

#include "fft/chain.hpp"

namespace gridloom::fft {

/// A task, cut into tiles that stay in the cache: one pass over memory.
class Pass {
 public:
  Pass(Workshop& workshop, const Task& task);

  /// Both addresses are those of the blocks' first cells.
  void run(const std::byte* from, std::byte* to, Stream stream) const;

  /// Does the tiles from `first` on, one on each thread, each in the buffers of its own lane.
  void run_wave(std::size_t first, const std::byte* from, std::byte* to, Stream stream) const;

  /// The cells of `to` that each tile yields, from the block's corner.
  [[nodiscard]] std::vector<Box> yields() const;

 private:
  /// The chains for tiles of one size.
  struct Mould {
    Extents extents;
    Chain direct;
    Chain buffered;
  };

  struct Tile {
    Box yield;
    std::int64_t from_offset;
    std::int64_t to_offset;
    const Mould* mould;
  };

  void run_tile(const Tile& tile, const std::byte* from, std::byte* to, int lane,
                Stream stream) const;

  copy::ThreadPool& pool_;
  bool on_host_;
  std::deque<Mould> moulds_;
  std::vector<Tile> tiles_;
};

}  // namespace gridloom::fft
