// Highway compiles this file once per instruction set.

#include "kernels/host/simd.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/host/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/host/simd.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gridloom::kernels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

HWY_INLINE void copy_line(const std::byte* from, std::byte* to) {
  std::memcpy(to, from, line_bytes);
}

HWY_INLINE void stream_line(const std::byte* from, std::byte* to) { copy_line(from, to); }

Simd::Transpose transpose_for(std::int64_t /*element_bytes*/) { return nullptr; }

Simd::Interleave interleave_for(std::int64_t /*element_bytes*/, std::int64_t /*rows*/,
                                bool /*joins*/) {
  return nullptr;
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::ScalableTag<std::uint8_t>;
using Vector = hn::Vec<Bytes>;

constexpr int vector_bytes = hn::MaxLanes(Bytes());

/// Loads a vector whose blocks lie `stride` apart.
template <class D = Bytes>
HWY_INLINE hn::Vec<D> load(const std::byte* from, std::int64_t stride) {
  constexpr int blocks = hn::MaxLanes(D()) / block_bytes;
  if constexpr (blocks == 1) {
    return hn::LoadU(D(), reinterpret_cast<const std::uint8_t*>(from));
  } else {
    return hn::Combine(D(), load<hn::Half<D> >(from + blocks / 2 * stride, stride),
                       load<hn::Half<D> >(from, stride));
  }
}

HWY_INLINE Vector load(const std::byte* from) {
  return hn::LoadU(Bytes(), reinterpret_cast<const std::uint8_t*>(from));
}

HWY_INLINE void store(Vector vector, std::byte* to) {
  hn::StoreU(vector, Bytes(), reinterpret_cast<std::uint8_t*>(to));
}

HWY_INLINE void copy_line(const std::byte* from, std::byte* to) {
#pragma GCC unroll 4
  for (int i = 0; i < line_bytes; i += vector_bytes) store(load(from + i), to + i);
}

HWY_INLINE void stream_line(const std::byte* from, std::byte* to) {
#pragma GCC unroll 4
  for (int i = 0; i < line_bytes; i += vector_bytes) {
    hn::Stream(load(from + i), Bytes(), reinterpret_cast<std::uint8_t*>(to + i));
  }
}

/// Transposes the squares of `n` × `n` elements that lie in each block of `n` vectors, by log2(n)
/// perfect shuffles.
template <int n, int unshuffled = n>
HWY_INLINE void transpose_blocks(Vector (&rows)[n]) {
  if constexpr (unshuffled > 1) {
    const hn::Repartition<hwy::UnsignedFromSize<block_bytes / n>, Bytes> elements;
    Vector mixed[n];
#pragma GCC unroll 8
    for (int i = 0; i < n / 2; ++i) {
      const auto a = hn::BitCast(elements, rows[i]);
      const auto b = hn::BitCast(elements, rows[i + n / 2]);
      mixed[2 * i] = hn::BitCast(Bytes(), hn::InterleaveLower(elements, a, b));
      mixed[2 * i + 1] = hn::BitCast(Bytes(), hn::InterleaveUpper(elements, a, b));
    }
#pragma GCC unroll 16
    for (int i = 0; i < n; ++i) rows[i] = mixed[i];
    transpose_blocks<n, unshuffled / 2>(rows);
  }
}

/// Gathers one block from each of a line's worth of rows, which makes `n` whole lines of output.
template <int element>
HWY_INLINE void transpose_step(const std::byte* in, std::int64_t from_stride, std::byte* out,
                               std::int64_t to_stride) {
  constexpr int n = block_bytes / element;
  constexpr int parts = line_bytes / vector_bytes;
  Vector rows[parts][n];
#pragma GCC unroll 4
  for (int part = 0; part < parts; ++part) {
    const std::byte* top = in + part * (vector_bytes / element) * from_stride;
#pragma GCC unroll 16
    for (int i = 0; i < n; ++i) rows[part][i] = load(top + i * from_stride, n * from_stride);
    transpose_blocks(rows[part]);
  }

  // Stores that miss the cache are slow unless each line is finished before the next begins.
#pragma GCC unroll 16
  for (int i = 0; i < n; ++i) {
#pragma GCC unroll 4
    for (int part = 0; part < parts; ++part) {
      store(rows[part][i], out + i * to_stride + part * vector_bytes);
    }
  }
}

template <int element>
void transpose(const std::byte* from, std::int64_t from_stride, std::byte* to,
               std::int64_t to_stride, std::int64_t columns, std::int64_t lead) {
  constexpr int n = block_bytes / element;
  constexpr int side = line_bytes / element;
  std::int64_t next = 0;

  // More rows than a cache has ways can evict each other between steps, so these are read once.
  for (; side > 8 && next + side <= columns; next += side) {
    alignas(line_bytes) std::byte square[side * line_bytes];
    const std::byte* in = from + next * element;
    for (int row = 0; row < side; ++row, in += from_stride) {
      prefetch_near(in, lead);
      copy_line(in, square + row * line_bytes);
    }
    for (int column = 0; column < side; column += n) {
      transpose_step<element>(square + column * element, line_bytes,
                              to + (next + column) * to_stride, to_stride);
    }
  }

  for (; next < columns; next += n) {
    const std::int64_t column = std::min(next, columns - n);  // The last step may overlap.
    const std::byte* in = from + column * element;

    // Four steps cross a line, so each prefetches for a quarter of the rows.
    const std::int64_t quarter = line_offset(from + next * element) / block_bytes;
#pragma GCC unroll 16
    for (int i = 0; i < n; ++i) prefetch_near(in, lead + (quarter * n + i) * from_stride);
    transpose_step<element>(in, from_stride, to + column * to_stride, to_stride);
  }
}

template <int element = 1>
Simd::Transpose transpose_for(std::int64_t element_bytes) {
  if (element_bytes == element) return transpose<element>;
  if constexpr (element < block_bytes) return transpose_for<2 * element>(element_bytes);
  return nullptr;
}

template <class T, int rows, bool joins>
void interleave(const std::byte* from, std::byte* to, std::int64_t stride, std::int64_t length) {
  const hn::ScalableTag<T> tag;
  constexpr std::int64_t lanes = vector_bytes / sizeof(T);
  for (std::int64_t next = 0; next < length; next += lanes) {
    const std::int64_t at = std::min(next, length - lanes) * sizeof(T);  // The last may overlap.
    hn::Vec<decltype(tag)> v[rows];
    if constexpr (joins) {
      T* const out = reinterpret_cast<T*>(to + rows * at);
      for (int r = 0; r < rows; ++r) v[r] = hn::BitCast(tag, load(from + r * stride + at));
      if constexpr (rows == 2) hn::StoreInterleaved2(v[0], v[1], tag, out);
      if constexpr (rows == 3) hn::StoreInterleaved3(v[0], v[1], v[2], tag, out);
      if constexpr (rows == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], tag, out);
    } else {
      const T* const in = reinterpret_cast<const T*>(from + rows * at);
      if constexpr (rows == 2) hn::LoadInterleaved2(tag, in, v[0], v[1]);
      if constexpr (rows == 3) hn::LoadInterleaved3(tag, in, v[0], v[1], v[2]);
      if constexpr (rows == 4) hn::LoadInterleaved4(tag, in, v[0], v[1], v[2], v[3]);
      for (int r = 0; r < rows; ++r) store(hn::BitCast(Bytes(), v[r]), to + r * stride + at);
    }
  }
}

template <int element = 1, int count = 2>
Simd::Interleave interleave_for(std::int64_t element_bytes, std::int64_t rows, bool joins) {
  using T = hwy::UnsignedFromSize<element>;
  if (element_bytes == element && rows == count) {
    return joins ? interleave<T, count, true> : interleave<T, count, false>;
  }
  if constexpr (count < 4) return interleave_for<element, count + 1>(element_bytes, rows, joins);
  if constexpr (count == 4 && element < 8)
    return interleave_for<2 * element, 2>(element_bytes, rows, joins);
  return nullptr;
}

#endif

void stream(const std::byte* from, std::byte* to, std::int64_t lines, std::int64_t lead) {
  for (std::int64_t i = 0; i < lines * line_bytes; i += line_bytes) {
    if (lead != 0) prefetch(from + i, lead);
    stream_line(from + i, to + i);
  }
}

void fence() { hwy::FlushStream(); }

void copy(const std::byte* from, std::byte* to, std::int64_t bytes, std::int64_t from_lead,
          std::int64_t to_lead) {
  // The first and last stores overlap their neighbours, so that those between are aligned.
  const std::int64_t last = bytes - line_bytes;
  prefetch(from, from_lead);
  prefetch_to_write(to, to_lead);
  copy_line(from, to);
  for (std::int64_t i = line_bytes - line_offset(to); i < last; i += line_bytes) {
    prefetch(from + i, from_lead);
    prefetch_to_write(to + i, to_lead);
    copy_line(from + i, to + i);
  }
  prefetch(from + bytes - 1, from_lead);
  prefetch_to_write(to + bytes - 1, to_lead);
  copy_line(from + last, to + last);
}

const Simd* table() {
  static const Simd simd{
      hwy::TargetName(HWY_TARGET), stream, fence, copy, transpose_for, interleave_for};
  return &simd;
}

}  // namespace
}  // namespace gridloom::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridloom::kernels {

HWY_EXPORT(table);

const Simd& dispatch_simd() { return *HWY_DYNAMIC_DISPATCH(table)(); }

}  // namespace gridloom::kernels
#endif
