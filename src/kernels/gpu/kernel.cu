// The exchange kernel: it copies tasks, and performs the protocol's phases around them.
//
// A small exchange is a single launch, whose blocks each wait for the peer that they write to. They
// cannot starve the work they wait for, because they give up after a moment: the last block to
// leave then waits alone, and finishes what the others left. So it is with the blocks of a halo's
// late sums, which wait for that last block.
#include <kernel_dialect.hpp>

#include "kernels/gpu/gating.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/signalling.hpp"
#include "kernels/gpu/summing.hpp"
#include "kernels/gpu/tiles.hpp"

namespace gridloom::kernels::gpu {
namespace {

/// How long a block that is not the last waits for a peer.
constexpr std::uint64_t brief_wait_ns = 1'000'000;

/// What the block is working on, in shared memory.
struct Current {
  Task task;
  Buffers buffers;
  std::uint32_t index;
  bool buffered;
  bool ready;
};

GRIDLOOM_DEVICE void load_task(const Launch& work, std::uint32_t tile, Current& current) {
  std::uint32_t index = 0;
  GRIDLOOM_UNROLL
  for (int t = 0; t < near_tasks; ++t) index += work.first_ends[t] <= tile ? 1 : 0;
  if (index == near_tasks) {
    device::each_thread<block_threads>([&](int thread) {
      for (std::uint32_t t = thread; t < work.task_count; t += block_threads) {
        if (work.tasks[t].first_tile <= tile && tile < work.tasks[t].end_tile) current.index = t;
      }
    });
    device::sync_block();
    index = current.index;
  }
  const Task* task = work.tasks + index;
  device::each_thread<block_threads>([&](int thread) {
    static_assert(sizeof(Task) <= block_threads * sizeof(Word));
    if (thread * sizeof(Word) >= sizeof(Task)) return;
    reinterpret_cast<Word*>(&current.task)[thread] = reinterpret_cast<const Word*>(task)[thread];
  });
  device::sync_block();
}

/// Finds where the current task puts the field of a sweep, which for a peer means waiting for its
/// *ready*.
GRIDLOOM_DEVICE void find_destination(const Launch& work, int sweep, Current& current) {
  const int field = work.is_unlike ? current.task.field : sweep;
  const std::uint64_t limit_ns = (work.phases & await_ready) != 0 ? brief_wait_ns : 0;
  const auto is_ready = [&](const MappedPeer& peer) {
    return Destination::from(poll(&peer.mine->destinations[0], limit_ns)).signature ==
           work.signature;
  };

  if (device::is_first_thread()) {
    current.buffers = {current.task.from.of(sweep, work.buffers[field].from),
                       current.task.to.of(sweep, work.buffers[field].to)};
    current.buffered = (work.buffered_fields >> field & 1U) != 0;
    current.ready = true;
    if (current.task.peer >= 0) {
      const MappedPeer peer = work.peer(current.task.peer);
      device::store_relaxed(&peer.mine->writing, 1);
      Word word = poll(&peer.mine->destinations[0], limit_ns);
      current.ready = Destination::from(word).signature == work.signature;
      if (field > 0) word = device::load_acquire(&peer.mine->destinations[field]);
      current.buffers.to = peer.window + Destination::from(word).offset;
      current.buffered = Destination::from(word).buffered;
    }
  }
  device::sync_block();
  if (work.barrier && limit_ns != 0) {
    each_peer(work, [&](const MappedPeer& peer) {
      if (!is_ready(peer)) current.ready = false;
    });
    device::sync_block();
  }
}

/// Copies the tiles of a part, through all sweeps. Places in it are counted by turns with those of
/// the other parts. Returns 0, or one more than the place whose destination was not ready.
///
/// Blocks that may have to wait take every grid's-worth, so that another can finish for them. The
/// blocks of a large exchange draw their tiles, which keeps those of a part at one place in memory.
template <int E>
GRIDLOOM_DEVICE std::uint32_t write_tiles(const Launch& work, std::uint32_t blocks,
                                          std::uint32_t first_place) {
  GRIDLOOM_SHARED Word storage[sizeof(Current) / sizeof(Word)];  // It cannot have a constructor.
  Current& current = *reinterpret_cast<Current*>(storage);
  GRIDLOOM_SHARED std::uint32_t drawn[2];
  const Part part = Part::of(work, first_place, blocks);
  std::uint32_t next = first_place / part.count;
  std::uint32_t task_start = 0;
  std::uint32_t task_end = 0;
  for (std::uint32_t turn = 0; next < part.tiles * work.sweeps(); turn ^= 1U) {
    std::uint32_t ticket = 0;  // Asked for early, to hide its latency behind the copy.
    if (work.draws() && device::is_first_thread()) {
      ticket = device::add_relaxed(&work.device_state->drawn[part.index], 1);
    }
    if (next >= task_end) {
      const std::uint32_t sweep = next / part.tiles;
      const std::uint32_t tile_zero = sweep * part.tiles - part.first_tile;  // It may wrap.
      device::sync_block();
      load_task(work, next - tile_zero, current);
      find_destination(work, static_cast<int>(sweep), current);
      if (!current.ready) return next * part.count + part.index + 1;
      const std::uint32_t sweep_end = (sweep + 1) * part.tiles;
      task_start = tile_zero + current.task.first_tile;
      task_end = tile_zero + current.task.end_tile;
      if (task_end > sweep_end) task_end = sweep_end;
    }
    copy_tile<E>(current.buffered ? current.task.buffered : current.task.into_array,
                 current.buffers, next - task_start, work.tile_bytes);
    if (work.draws()) {
      if (device::is_first_thread()) drawn[turn] = ticket;
      device::sync_block();
      next = drawn[turn];
    }
    next += part.blocks;
  }
  return 0;
}

enum class Exit { early, last, last_with_work_left };

/// Counts this block as finished. The fences hand its writes to whichever block comes last.
GRIDLOOM_DEVICE Exit check_out(const Launch& work, std::uint32_t blocks, std::uint32_t stopped_at) {
  constexpr std::uint32_t stopped = 1U << 16U;  // More than the blocks that a GPU holds at once.
  GRIDLOOM_SHARED Exit exit;
  device::sync_block();
  if (device::is_first_thread()) {
    if (stopped_at != 0 && device::block_index() < max_waiting_blocks) {
      work.device_state->stopped_at[device::block_index()] = stopped_at;
    }
    const std::uint32_t mine = stopped_at != 0 ? stopped + 1 : 1;
    const std::uint32_t all =
        device::add_acquire_release(&work.device_state->finished, mine) + mine;
    exit = Exit::early;
    if (all % stopped == blocks) {
      work.device_state->finished = 0;
      const std::uint32_t parts = work.draws() ? Part::of(work, 0, blocks).count : 0;
      for (std::uint32_t p = 0; p < parts; ++p) work.device_state->drawn[p] = 0;
      exit = all >= stopped ? Exit::last_with_work_left : Exit::last;
    }
  }
  device::sync_block();
  return exit;
}

/// The next place that a block from `block` on left undone, plus one; 0 if there is none.
GRIDLOOM_DEVICE std::uint32_t take_leftover(const Launch& work, int& block) {
  for (; block < max_waiting_blocks; ++block) {
    const std::uint32_t stopped_at = work.device_state->stopped_at[block];
    if (stopped_at == 0) continue;
    device::sync_block();
    if (device::is_first_thread()) work.device_state->stopped_at[block] = 0;
    ++block;
    return stopped_at;
  }
  return 0;
}

/// Returns true in the one block that has seen all the writes done, if there is more for it to do.
template <int E>
GRIDLOOM_DEVICE bool write_all(const Launch& work, std::uint32_t blocks, bool held_back) {
  const bool gated = work.gates.phases != 0;
  int leftover_block = -1;  // Not negative once this block is the last, and finishes the others'.
  for (std::uint32_t start = device::block_index() + 1; start != 0; held_back = false) {
    std::uint32_t stopped_at = held_back ? start : write_tiles<E>(work, blocks, start - 1);
    if (leftover_block < 0) {
      if (work.peer_count == 0 && !gated) return false;
      const Exit exit = check_out(work, blocks, stopped_at);
      if (exit == Exit::early || (gated && !pass_through(work.gates))) return false;
      if (exit == Exit::last) return true;
      if (!gated && !await_all(work, ready_signals)) return false;
      leftover_block = 0;
      stopped_at = 0;
    }
    // Only a failure takes back a *ready*, and waiting again finds that failure.
    if (stopped_at != 0 && !await_all(work, ready_signals)) return false;
    start = stopped_at != 0 ? stopped_at : take_leftover(work, leftover_block);
  }
  device::sync_block();
  return true;
}

GRIDLOOM_DEVICE bool is_held_back(const Launch& work) {
  if (work.gates.phases != 0) return !peek_through(work.gates, brief_wait_ns);
  return work.device_state != nullptr && has_failed(work);
}

GRIDLOOM_KERNEL(block_threads, 1)
void pass_gates(GRIDLOOM_CONSTANT Gates work) { pass_through(work); }

struct Store {
  Word* word;
  Word value;
};

GRIDLOOM_KERNEL(1, 1)
void store_word(GRIDLOOM_CONSTANT Store work) {
  device::fence_system();
  device::store_relaxed(work.word, work.value);
}

/// What each of the launch's first `blocks` does. Returns true in the one block that has seen the
/// blocks of all peers arrive.
template <int E>
GRIDLOOM_DEVICE bool copy_and_signal(const Launch& work, std::uint32_t blocks) {
  device::await_earlier_kernels();
  // Another stream may fail the plan at any moment, so blocks need not agree on this. One that sees
  // the failure writes nothing, and the next wait for *ready* takes back what has been offered.
  const bool held_back = is_held_back(work);
  if ((work.phases & announce) != 0 && device::block_index() == 0 && !held_back) post_ready(work);
  if (!write_all<E>(work, blocks, held_back)) return false;
  if ((work.phases & signal_arrived) != 0) {
    post_arrived(work);
    report(work, arrived_signals);
  }
  return (work.phases & await_arrived) != 0 && await_all(work, arrived_signals);
}

/// Tells the late blocks that all has arrived. Returns whether any had given up.
GRIDLOOM_DEVICE bool hand_over(const SummingExchange& work) {
  bool is_left = false;
  device::each_index(work.late.blocks(), [&](int block) {
    is_left |= device::set_if_zero(&work.handovers[block], all_arrived) == given_up;
  });
  return device::any_in_block(is_left);
}

GRIDLOOM_DEVICE std::uint32_t await_handover(std::uint32_t* word) {
  const std::uint64_t start = device::now_ns();
  do {
    if (const std::uint32_t state = device::load_acquire(word)) return state;
    device::relax();
  } while (device::now_ns() - start < brief_wait_ns);
  return device::set_if_zero(word, given_up);
}

/// Whether the late sums that `word` stands for fall to this block, which `copies` or is their own.
GRIDLOOM_DEVICE bool takes_late_sums(std::uint32_t* word, bool copies, int thread) {
  GRIDLOOM_SHARED bool takes;
  device::sync_block();
  if (thread == 0) {
    takes = copies ? device::load_relaxed(word) == given_up : await_handover(word) == all_arrived;
    if (takes) *word = unsettled;
  }
  device::sync_block();
  return takes;
}

// These three never let the next kernel start early: it would not give way while they wait.

template <int E>
GRIDLOOM_KERNEL(block_threads, resident_blocks)
void exchange(GRIDLOOM_CONSTANT Launch work) {
  copy_and_signal<E>(work, device::block_count());
}

GRIDLOOM_KERNEL(block_threads, resident_blocks)
void exchange_and_sum(GRIDLOOM_CONSTANT SummingExchange work) {
  const std::uint32_t index = device::block_index();
  const bool copies = index < work.copying_blocks;
  if (copies && !(copy_and_signal<0>(work.copies, work.copying_blocks) && hand_over(work))) return;

  const std::uint32_t first_late = work.copying_blocks + work.early.tiles.blocks();
  const bool is_early = !copies && index < first_late;
  const SumTiles tiles = is_early ? work.early.tiles : work.late;
  const std::uint32_t first = copies ? 0 : index - (is_early ? work.copying_blocks : first_late);
  const std::uint32_t end = copies ? tiles.blocks() : first + 1;
  GRIDLOOM_NO_UNROLL
  for (std::uint32_t block = first; block < end; ++block) {
    sum_tiles(work.early, tiles, block, [&](int thread) {
      device::await_earlier_kernels();
      return is_early || takes_late_sums(&work.handovers[block], copies, thread);
    });
  }
}

GRIDLOOM_KERNEL(block_threads, 1)
void signal_only(GRIDLOOM_CONSTANT BetweenWrites work) {
  device::await_earlier_kernels();
  signal(work);
}

GRIDLOOM_KERNEL(block_threads, resident_blocks)
void work_out_sums(GRIDLOOM_CONSTANT SumLaunch work) {
  sum_tiles(work, work.tiles, device::block_index(), [](int /*thread*/) {
    device::await_earlier_kernels();
    device::let_next_kernel_start();
    return true;
  });
}

template <class Use>
void with_kernel(std::uint32_t element, const Use& use) {
  switch (element) {
    case 1:
      return use(exchange<1>);
    case 2:
      return use(exchange<2>);
    case 4:
      return use(exchange<4>);
    case 8:
      return use(exchange<8>);
    case 16:
      return use(exchange<16>);
    default:
      return use(exchange<0>);
  }
}

}  // namespace

void launch(const Gates& gates, Stream stream) {
  device::launch_kernel(pass_gates, {1, block_threads}, stream, gates);
}

void store(Word* word, Word value, Stream stream) {
  device::launch_kernel(store_word, {1, 1}, stream, Store{word, value});
}

bool load_kernels() {
  device::load_kernel(store_word);
  device::load_kernel(pass_gates);
  device::load_kernel(work_out_sums);
  device::load_kernel(exchange_and_sum);
  for (const std::uint32_t element : {0, 1, 2, 4, 8, 16}) {
    with_kernel(element, [](auto kernel) { device::load_kernel(kernel); });
  }
  return device::load_kernel(signal_only);
}

void launch(const Launch& work, int blocks, Stream stream) {
  with_kernel(work.element, [&](auto kernel) {
    device::launch_kernel(kernel, {blocks, block_threads, 0, work.starts_early}, stream, work);
  });
}

void launch(const SumLaunch& work, bool starts_early, Stream stream) {
  const device::Grid grid{work.tiles.blocks(), block_threads, 0, starts_early};
  device::launch_kernel(work_out_sums, grid, stream, work);
}

void launch(const SummingExchange& work, Stream stream) {
  const int blocks =
      static_cast<int>(work.copying_blocks) + work.early.tiles.blocks() + work.late.blocks();
  const device::Grid grid{blocks, block_threads, 0, work.copies.starts_early};
  device::launch_kernel(exchange_and_sum, grid, stream, work);
}

void launch(const BetweenWrites& signals, bool starts_early, Stream stream) {
  device::launch_kernel(signal_only, {1, block_threads, 0, starts_early}, stream, signals);
}

}  // namespace gridloom::kernels::gpu
