#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/host/cache_line.hpp"

namespace gridloom::kernels {

/// Vectors shuffle cheaply only within blocks of this size.
inline constexpr int block_bytes = 16;

/// The vector code of one instruction set. Everything that is built on it is plain C++.
struct Simd {
  /// Transposes a strip: as many source rows as a line holds elements, each of at least a block.
  /// Column `c` becomes the line's worth at `to + c * to_stride`. It prefetches the like strip that
  /// starts `lead` bytes after `from`.
  using Transpose = void (*)(const std::byte* from, std::int64_t from_stride, std::byte* to,
                             std::int64_t to_stride, std::int64_t columns, std::int64_t lead);

  /// Joins a few rows that lie `stride` apart into one, element by element, or parts one into such
  /// rows. Each has `length` elements, and at least a line's worth.
  using Interleave = void (*)(const std::byte* from, std::byte* to, std::int64_t stride,
                              std::int64_t length);

  const char* target;

  /// Writes `lines` whole lines past the caches, where the CPU can; `to` starts a line. For each
  /// line read, it prefetches the one `lead` bytes further on, unless `lead` is 0.
  void (*stream)(const std::byte* from, std::byte* to, std::int64_t lines, std::int64_t lead);

  /// Orders this thread's streaming stores before its later stores, which a release does not.
  void (*fence)();

  /// Copies at least one line's worth of bytes, and prefetches each side by its lead.
  void (*copy)(const std::byte* from, std::byte* to, std::int64_t bytes, std::int64_t from_lead,
               std::int64_t to_lead);

  /// Null for sizes that have no vector code.
  Transpose (*transpose_for)(std::int64_t element_bytes);
  Interleave (*interleave_for)(std::int64_t element_bytes, std::int64_t rows, bool joins);
};

/// The best version that this CPU runs.
const Simd& dispatch_simd();

}  // namespace gridloom::kernels
