// Device code: how a block copies one tile of a job.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu/launch.hpp"

namespace gridloom::kernels::gpu {

/// `N` bytes that move in one access.
template <int N>
struct Access;
template <>
struct Access<1> {
  using Type = std::uint8_t;
};
template <>
struct Access<2> {
  using Type = std::uint16_t;
};
template <>
struct Access<4> {
  using Type = std::uint32_t;
};
template <>
struct Access<8> {
  using Type = std::uint64_t;
};
template <>
struct Access<16> {
  using Type = device::Bytes16;
};

/// The widest access, as a power of two, that suits every address of a job.
GRIDLOOM_DEVICE std::uint32_t widest_access(const Job& job, const std::byte* from, std::byte* to) {
  const auto bits = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(from) |
                                               reinterpret_cast<std::uintptr_t>(to)) |
                    job.alignment | 16U;
  return bits & (0U - bits);
}

/// Where each byte of a job lies on one side, counted along its runs. The first two loops, which
/// are usually all, stay in registers.
struct Side {
  const Job& job;
  const std::int64_t* strides;
  Divisor run = job.run;
  Divisor inner = job.count[0];
  std::int64_t inner_stride = strides[0];
  std::int64_t outer_stride = strides[1];
  bool is_deep = job.depth > 2;

  GRIDLOOM_DEVICE std::int64_t offset(std::uint32_t byte) const {
    std::int64_t at = run.split(byte);
    at += inner.split(byte) * inner_stride;
    if (!is_deep) return at + byte * outer_stride;
    GRIDLOOM_NO_UNROLL
    for (std::uint32_t loop = 1; loop < job.depth; ++loop) {
      at += job.count[loop].split(byte) * strides[loop];
    }
    return at;
  }
};

/// Copies bytes `first` to `last` of a job. Each thread issues all its loads before its first
/// store: memory is only as fast as the bytes in flight allow.
template <int N>
GRIDLOOM_DEVICE void copy_runs(const Job& job, const std::byte* from, std::byte* to,
                               std::uint32_t first, std::uint32_t last) {
  using Unit = typename Access<N>::Type;
  constexpr int in_flight = N == 16 ? 4 : 8;
  constexpr std::uint32_t sweep = block_threads * N;
  device::each_thread<block_threads>([&](int thread) {
    for (std::uint32_t at = first + thread * N; at < last; at += in_flight * sweep) {
      Unit held[in_flight] = {};
      const Side source{job, job.from_stride};
      GRIDLOOM_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (at + i * sweep >= last) break;
        held[i] = device::load_global<Unit>(from + source.offset(at + i * sweep));
      }
      const Side target{job, job.to_stride};
      GRIDLOOM_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (at + i * sweep >= last) break;
        device::store_global(to + target.offset(at + i * sweep), held[i]);
      }
    }
  });
}

GRIDLOOM_DEVICE void copy_run_tile(const Job& job, const std::byte* from, std::byte* to,
                                   std::uint32_t tile, std::uint32_t tile_bytes) {
  const std::uint32_t first = tile * tile_bytes;
  const std::uint32_t last = job.bytes - first < tile_bytes ? job.bytes : first + tile_bytes;
  switch (widest_access(job, from, to)) {
    case 16:
      return copy_runs<16>(job, from, to, first, last);
    case 8:
      return copy_runs<8>(job, from, to, first, last);
    case 4:
      return copy_runs<4>(job, from, to, first, last);
    case 2:
      return copy_runs<2>(job, from, to, first, last);
    default:
      return copy_runs<1>(job, from, to, first, last);
  }
}

/// A rectangle of cells that is read by rows and written by columns.
struct Rectangle {
  const std::byte* from;
  std::byte* to;
  std::int64_t row_stride;     ///< In the source.
  std::int64_t column_stride;  ///< In the destination.
  int width;
  int height;
};

/// Turns a rectangle of `E`-byte cells in shared memory, with global accesses of `N` bytes. The
/// units of a row are shuffled by the row's number, so that a column spreads over all banks.
template <int E, int N>
GRIDLOOM_DEVICE void turn(const Rectangle& tile, std::byte* shared) {
  using Cell = typename Access<E>::Type;
  using Unit = typename Access<N>::Type;
  constexpr int cells = N / E;
  constexpr int across = tile_width(E) / cells;
  constexpr int down = tile_height(E) / cells;
  constexpr int per_thread = across * tile_height(E) / block_threads;
  constexpr int in_flight = per_thread < 16 ? per_thread : 16;
  const auto slot = [shared](int row, int unit) {
    return shared + (row * across + (unit ^ (row / cells % across))) * N;
  };

  device::each_thread<block_threads>([&](int thread) {
    constexpr int rows_per_sweep = block_threads / across;
    const int unit = thread % across;
    if (unit * cells >= tile.width) return;
    for (int row = thread / across; row < tile.height; row += in_flight * rows_per_sweep) {
      const std::byte* source = tile.from + row * tile.row_stride + unit * N;
      Unit held[in_flight] = {};
      GRIDLOOM_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (row + i * rows_per_sweep < tile.height) held[i] = device::load_global<Unit>(source);
        source += rows_per_sweep * tile.row_stride;
      }
      GRIDLOOM_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        *reinterpret_cast<Unit*>(slot(row + i * rows_per_sweep, unit)) = held[i];
      }
    }
  });
  device::sync_block();

  device::each_thread<block_threads>([&](int thread) {
    for (int column = thread / down; column < tile.width; column += block_threads / down) {
      // Threads are rotated so that warps meet where lines do, and split no sector between them.
      std::byte* const start = tile.to + column * tile.column_stride;
      const auto lead = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(start)) % 128;
      const int row = static_cast<int>((thread - lead / N) % down) * cells;
      if (row >= tile.height) continue;
      union {
        Unit unit;
        Cell cell[cells];
      } gathered;
      GRIDLOOM_UNROLL
      for (int i = 0; i < cells; ++i) {
        gathered.cell[i] = reinterpret_cast<Cell*>(slot(row + i, column / cells))[column % cells];
      }
      device::store_global(start + row * E, gathered.unit);
    }
  });
  device::sync_block();
}

/// For buffers that are not even aligned to their cells.
template <int E>
GRIDLOOM_DEVICE void turn_bytewise(const Rectangle& tile) {
  device::each_thread<block_threads>([&](int thread) {
    for (int at = thread; at < tile.width * tile.height * E; at += block_threads) {
      const int row = at / E % tile.height;
      const int column = at / E / tile.height;
      tile.to[column * tile.column_stride + row * E + at % E] =
          tile.from[row * tile.row_stride + column * E + at % E];
    }
  });
}

template <int E>
GRIDLOOM_DEVICE void copy_permuting_tile(const Job& job, const std::byte* from, std::byte* to,
                                         std::uint32_t tile) {
  constexpr std::uint32_t width = tile_width(E);
  constexpr std::uint32_t height = tile_height(E);
  GRIDLOOM_SHARED device::Bytes16 shared[width * height * E / 16];

  const std::uint32_t access = widest_access(job, from, to);
  const std::uint32_t column = job.count[0].split(tile) * width;
  const std::uint32_t row = job.count[1].split(tile) * height;
  Rectangle rectangle{from + column * job.from_stride[0] + row * job.from_stride[1],
                      to + column * job.to_stride[0] + row * job.to_stride[1],
                      job.from_stride[1],
                      job.to_stride[0],
                      static_cast<int>(job.width - column < width ? job.width - column : width),
                      static_cast<int>(job.height - row < height ? job.height - row : height)};
  for (std::uint32_t loop = 2; loop < job.depth; ++loop) {
    const std::uint32_t index = job.count[loop].split(tile);
    rectangle.from += index * job.from_stride[loop];
    rectangle.to += index * job.to_stride[loop];
  }

  if (access == 16) {
    turn<E, 16>(rectangle, reinterpret_cast<std::byte*>(shared));
  } else if (access >= E) {
    turn<E, E>(rectangle, reinterpret_cast<std::byte*>(shared));
  } else {
    turn_bytewise<E>(rectangle);
  }
}

/// All threads of the block call this together. `E` is the launch's `element`.
template <int E>
GRIDLOOM_DEVICE void copy_tile(const Job& job, Buffers buffers, std::uint32_t tile,
                               std::uint32_t tile_bytes) {
  if (tile >= job.tiles) return;  // The task's other form has more.
  const std::byte* from = buffers.from + job.from_offset;
  std::byte* to = buffers.to + job.to_offset;
  if constexpr (E != 0) {
    if (job.width != 0) return copy_permuting_tile<E>(job, from, to, tile);
  }
  copy_run_tile(job, from, to, tile, tile_bytes);
}

}  // namespace gridloom::kernels::gpu
