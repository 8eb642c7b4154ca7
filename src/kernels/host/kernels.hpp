#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/host/host_copy.hpp"
#include "kernels/host/simd.hpp"
#include "kernels/shape.hpp"

namespace gridloom::kernels {

/// Less work than this takes about as long as waking a thread.
inline constexpr std::int64_t least_bytes_per_thread = 256 << 10;

/// Stands for the run where a loop's index is expected.
inline constexpr int the_run = -1;

/// One of `parts` nearly equal pieces, cut across loop `level`.
Loops share(Loops loops, int level, std::int64_t part, std::int64_t parts);

// Each kernel copies all of `loops`, none of them empty, between the buffers that start at `from`
// and `to`. Those that stream have fenced when they return.

/// Runs of at most a line, in tight loops.
void copy_short_runs(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to);

/// Runs of at least a line.
void copy_long_runs(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to);

/// Runs of at least a line, streamed.
void stream_long_runs(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to);

/// Whichever of those three suits.
CopyKernel kernel_for_runs(std::int64_t run_bytes, Stores stores);

/// If short runs are permuted, moves the source's fastest loop next to the destination's.
bool arrange_tiles(Loops& loops);

/// A permutation of runs of at most a line. Loop 0 is the destination's fastest, and loop 1 the
/// source's.
void copy_tiles(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to);

/// The same, streamed through 160 KiB of stack. Loop 0 must be contiguous in the destination, and
/// longer than a line.
void stream_tiles(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to);

/// Any permutation of runs of at most a line, through 144 KiB of stack. Its loops are sorted by
/// destination stride.
void copy_blocks(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to);
void stream_blocks(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to);

/// Two loops of runs of at most a line: what the kernels use where no vector code fits.
void copy_plane(std::int64_t run_bytes, const Loops::Loop& inner, const Loops::Loop& outer,
                const std::byte* from, std::byte* to);

}  // namespace gridloom::kernels
