// Device code: the FFT kernels. Each precision is compiled in a file of its own.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/sides.hpp"
#include "kernels/gpu_fft/solve.hpp"
#include "kernels/gpu_fft/stages.hpp"
#include "kernels/gpu_fft/tile_loop.hpp"

namespace gridloom::kernels::gpu_fft {

// These two are what `each_tile` does with a tile.

template <class Real, Kernel kernel>
struct PackedWork {
  static GRIDLOOM_DEVICE Work<Real> work(const Launch& launch, const Tile<Real>& tile) {
    const Pass& pass = launch.passes[0];
    return {pass,
            tile,
            reinterpret_cast<Point<Real>*>(launch.packed) +
                std::size_t{tile.index} * pass.lines() * pass.pitch,
            reinterpret_cast<BlockLines<Real>*>(launch.block_lines) +
                std::size_t{device::block_index()} * launch.block_lines_each,
            false,
            tile.segment};
  }

  static GRIDLOOM_DEVICE void load(const Work<Real>& work) {
    if constexpr (kernel == Kernel::pack) load_tile(work);
  }

  static GRIDLOOM_DEVICE void store(const Launch& launch, const BlockState<Real>& state) {
    if constexpr (kernel == Kernel::unpack) {
      const Pass& pass = launch.passes[0];
      if (pass.stage_count > 0) {
        solve_tile(work(launch, state.tile), pass.stages[0]);
        device::sync_workers();
      }
      store_tile(work(launch, state.tile), has_aligned_owners(pass, state));
    }
  }
};

template <class Real, bool is_plain>
struct TileWork {
  static GRIDLOOM_DEVICE Work<Real> work(const Launch& launch, const Tile<Real>& tile) {
    std::byte* const shared = device::shared_memory();
    return {launch.passes[tile.pass], tile, reinterpret_cast<Point<Real>*>(shared),
            reinterpret_cast<BlockLines<Real>*>(shared + launch.block_lines_at), is_plain};
  }

  static GRIDLOOM_DEVICE bool first_stage_loads(const Work<Real>& work) {
    return work.pass.in.joins_stage && has_aligned_source(work);
  }

  /// Its loads then wait until the scheduler has found the owners.
  static GRIDLOOM_DEVICE bool stays_in_registers(const Work<Real>& work) {
    return is_plain && work.pass.stays_in_registers && has_aligned_source(work);
  }

  static GRIDLOOM_DEVICE void load(const Work<Real>& work) {
    if (stays_in_registers(work)) return;
    if (first_stage_loads(work)) return run_stage<Reach::source>(work, work.pass.stages[0]);
    const bool is_special = work.truncates(work.pass.in) || work.multiplies_source();
    is_special ? load_tile(work) : load_tile(work.plain());
  }

  static GRIDLOOM_DEVICE void store(const Launch& launch, const BlockState<Real>& state) {
    const Work<Real> first = work(launch, state.tile);
    if (has_aligned_owners(first.pass, state)) store_padding(first);
    GRIDLOOM_NO_UNROLL
    for (int s = first_stage_loads(first) ? 1 : 0;; ++s) {
      // Looked up anew after each barrier, so that it takes no register meanwhile.
      const Work<Real> now = work(launch, state.tile);
      const Pass& pass = now.pass;
      const bool is_aligned = has_aligned_owners(pass, state);
      if (s == pass.stage_count) {
        if (now.truncates(pass.out)) return store_tile(now, is_aligned);
        return store_tile(now.plain(), is_aligned);
      }
      if (s + 1 == pass.stage_count && pass.out.joins_stage && is_aligned) {
        return run_stage<Reach::owners>(now, pass.storing);
      }
      const Stage& stage = pass.stages[s];
      if (stays_in_registers(now)) {
        run_stage<Reach::source_and_owners>(now, pass.storing, !is_aligned);
        if (is_aligned) return;
      } else if (is_plain || stage.kind == Stage::dft) {
        run_stage<Reach::tile>(now, stage);
      } else {
        stage.kind == Stage::product ? multiply_tile(now, stage) : solve_tile(now, stage);
      }
      device::sync_workers();
    }
  }
};

template <class Real, Kernel kernel>
GRIDLOOM_KERNEL(resident_threads(sizeof(Real)), 1)
void fft_lines(GRIDLOOM_CONSTANT Launch launch) {
  if constexpr (kernel == Kernel::pack || kernel == Kernel::unpack) {
    each_tile<Real, PackedWork<Real, kernel>>(launch);
  } else {
    each_tile<Real, TileWork<Real, kernel == Kernel::plain>>(launch);
  }
}

template <class Real>
GRIDLOOM_KERNEL(512, 1)
void write_words(GRIDLOOM_CONSTANT Upload upload) {
  device::each_index(upload.count, [&](int i) { upload.to[i] = upload.words[i]; });
}

template <class Real>
auto function_of(Kernel kernel) {
  if (kernel == Kernel::transform) return fft_lines<Real, Kernel::transform>;
  if (kernel == Kernel::plain) return fft_lines<Real, Kernel::plain>;
  return kernel == Kernel::pack ? fft_lines<Real, Kernel::pack> : fft_lines<Real, Kernel::unpack>;
}

template <class Real>
bool Kernels<Real>::load(Kernel kernel, std::int64_t shared_bytes) {
  static_assert(sizeof(BlockState<Real>) + 32 <= fixed_shared_bytes);
  device::load_kernel(write_words<Real>);
  device::load_kernel(function_of<Real>(Kernel::pack));
  device::load_kernel(function_of<Real>(Kernel::unpack));
  device::allow_shared_bytes(function_of<Real>(kernel), shared_bytes);
  return device::load_kernel(function_of<Real>(kernel));
}

template <class Real>
void Kernels<Real>::launch(Kernel kernel, const Launch& work, const device::Grid& grid,
                           Stream stream) {
  device::launch_kernel(function_of<Real>(kernel), grid, stream, work);
}

template <class Real>
void Kernels<Real>::upload(const Upload& words, Stream stream) {
  device::launch_kernel(write_words<Real>, {1, 512}, stream, words);
}

}  // namespace gridloom::kernels::gpu_fft
