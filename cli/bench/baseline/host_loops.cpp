#include "bench/baseline/host_loops.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "bench/element.hpp"

namespace gridloom::cli::baseline {
namespace {

/// A block as a stack of planes. Along `row` the source is contiguous. So is the destination,
/// unless the block `permutes`, when it is contiguous along `column`.
struct Planes {
  struct Axis {
    std::int64_t count;
    std::int64_t from_stride;
    std::int64_t to_stride;
  };

  Axis row;
  Axis column;
  Axis stack;
  bool permutes;
  std::int64_t from_offset;
  std::int64_t to_offset;
};

/// Axes of one cell can tie with the contiguous axis, and then the longest is the one.
int contiguous_axis(const Extents& extents, const Extents& strides) {
  int best = -1;
  for (int a = 0; a < 3; ++a) {
    if (strides[a] == 1 && (best < 0 || extents[a] > extents[best])) best = a;
  }
  return best;
}

Planes planes_of(const kernels::Shape& block) {
  const auto axis = [&](int a) {
    return Planes::Axis{block.extents[a], block.from.strides[a], block.to.strides[a]};
  };
  const int row = contiguous_axis(block.extents, block.from.strides);
  const bool permutes = block.to.strides[row] != 1;
  int column = contiguous_axis(block.extents, block.to.strides);
  if (!permutes) {
    const int a = (row + 1) % 3;
    const int b = (row + 2) % 3;
    column = block.to.strides[a] < block.to.strides[b] ? a : b;
  }
  return {axis(row), axis(column),      axis(3 - row - column),
          permutes,  block.from.offset, block.to.offset};
}

template <class T>
void copy_rows(const T* from, T* to, Planes::Axis row, Planes::Axis column) {
  constexpr std::int64_t shortest_memcpy = 8;
  for (std::int64_t j = 0; j < column.count; ++j) {
    if (row.count == 1) {
      *to = *from;
    } else if (row.count < shortest_memcpy) {
      for (std::int64_t i = 0; i < row.count; ++i) to[i] = from[i];
    } else {
      std::memcpy(to, from, static_cast<std::size_t>(row.count) * sizeof(T));
    }
    from += column.from_stride;
    to += column.to_stride;
  }
}

/// Goes through a padded tile, because rows at a power-of-two stride evict each other.
template <class T>
void permute(const T* from, T* to, Planes::Axis row, Planes::Axis column) {
  constexpr std::int64_t side = 64;
  T tile[side][side + 64 / sizeof(T)];
  for (std::int64_t i0 = 0; i0 < row.count; i0 += side) {
    for (std::int64_t j0 = 0; j0 < column.count; j0 += side) {
      const std::int64_t width = std::min(side, row.count - i0);
      const std::int64_t height = std::min(side, column.count - j0);
      for (std::int64_t j = 0; j < height; ++j) {
        const T* const source = from + (j0 + j) * column.from_stride + i0;
        for (std::int64_t i = 0; i < width; ++i) tile[j][i] = source[i];
      }
      for (std::int64_t i = 0; i < width; ++i) {
        T* const target = to + (i0 + i) * row.to_stride + j0;
        for (std::int64_t j = 0; j < height; ++j) target[j] = tile[j][i];
      }
    }
  }
}

/// Takes one plane of every block before the next, since blocks that lie side by side, like the two
/// ends of a row, share cache lines.
template <class T>
void copy_blocks(const std::vector<Planes>& blocks, const T* from, T* to) {
  std::int64_t depth = 0;
  for (const Planes& block : blocks) depth = std::max(depth, block.stack.count);
  for (std::int64_t k = 0; k < depth; ++k) {
    for (const Planes& block : blocks) {
      if (k >= block.stack.count) continue;
      const auto copy_plane = block.permutes ? permute<T> : copy_rows<T>;
      copy_plane(from + block.from_offset + k * block.stack.from_stride,
                 to + block.to_offset + k * block.stack.to_stride, block.row, block.column);
    }
  }
}

}  // namespace

BlockCopy host_loops(const std::vector<kernels::Shape>& blocks) {
  std::vector<Planes> planes;
  planes.reserve(blocks.size());
  for (const kernels::Shape& block : blocks) planes.push_back(planes_of(block));
  return with_element(blocks.at(0).element_bytes, [&]<class T>() -> BlockCopy {
    return [planes](const std::byte* from, std::byte* to) {
      copy_blocks(planes, reinterpret_cast<const T*>(from), reinterpret_cast<T*>(to));
    };
  });
}

}  // namespace gridloom::cli::baseline
