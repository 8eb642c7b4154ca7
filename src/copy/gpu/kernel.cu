// The one GPU kernel: it copies tasks, and performs any run of the protocol's steps around them.
//
// A small exchange is a single launch, whose blocks each wait for the peer that they write to. They
// cannot starve the work they wait for, because they give up after a moment: the last block to
// leave then waits alone, and finishes what the others left.
#include <kernel_dialect.hpp>

#include "copy/gpu/gating.hpp"
#include "copy/gpu/launch.hpp"
#include "copy/gpu/signalling.hpp"
#include "copy/gpu/tiles.hpp"

namespace gridloom::copy::gpu {
namespace {

/// How long a block that is not the last waits for a peer.
constexpr std::uint64_t brief_wait_ns = 1'000'000;

/// What the block is working on, in shared memory.
struct Current {
  Task task;
  Buffers buffers;
  std::uint32_t index;
  bool parked;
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

/// Finds where the current task puts `field`, which for a peer means waiting for its *ready*.
GRIDLOOM_DEVICE void find_destination(const Launch& work, int field, Current& current) {
  const std::uint64_t patience_ns = (work.steps & await_ready) != 0 ? brief_wait_ns : 0;
  const auto is_ready = [&](const Port& port) {
    return Landing::from(poll(&port.mine->landings[0], patience_ns)).signature == work.signature;
  };

  if (device::is_first_thread()) {
    current.buffers = {current.task.from.of(field, work.buffers[field].from),
                       current.task.to.of(field, work.buffers[field].to)};
    current.parked = (work.parked_fields >> field & 1U) != 0;
    current.ready = true;
    if (current.task.port >= 0) {
      const Port port = work.port(current.task.port);
      device::store_relaxed(&port.mine->writing, 1);
      Word word = poll(&port.mine->landings[0], patience_ns);
      current.ready = Landing::from(word).signature == work.signature;
      if (field > 0) word = device::load_acquire(&port.mine->landings[field]);
      current.buffers.to = port.window + Landing::from(word).offset;
      current.parked = Landing::from(word).parked;
    }
  }
  device::sync_block();
  if (work.barrier && patience_ns != 0) {
    each_port(work, [&](const Port& port) {
      if (!is_ready(port)) current.ready = false;
    });
    device::sync_block();
  }
}

/// Copies tiles from `next` on, through all fields. Returns 0, or one more than the tile whose
/// destination was not ready.
///
/// Blocks that may have to wait take every grid's-worth, so that another can finish for them. The
/// blocks of a large exchange draw their tiles, which keeps them all at one place in memory.
template <int E>
GRIDLOOM_DEVICE std::uint32_t write_tiles(const Launch& work, std::uint32_t next) {
  GRIDLOOM_SHARED Word storage[sizeof(Current) / sizeof(Word)];  // It cannot have a constructor.
  Current& current = *reinterpret_cast<Current*>(storage);
  std::uint32_t task_start = 0;
  std::uint32_t task_end = 0;
  GRIDLOOM_SHARED std::uint32_t drawn[2];
  const bool draws = work.port_count > 0 && (work.steps & await_ready) == 0;
  for (std::uint32_t turn = 0; next < work.tiles * work.fields; turn ^= 1U) {
    std::uint32_t ticket = 0;  // Asked for early, to hide its latency behind the copy.
    if (draws && device::is_first_thread()) ticket = device::add_relaxed(&work.tally->drawn, 1);
    if (next >= task_end) {
      const std::uint32_t field = next / work.tiles;
      device::sync_block();
      load_task(work, next - field * work.tiles, current);
      find_destination(work, static_cast<int>(field), current);
      if (!current.ready) return next + 1;
      task_start = field * work.tiles + current.task.first_tile;
      task_end = field * work.tiles + current.task.end_tile;
    }
    copy_tile<E>(current.parked ? current.task.parked : current.task.into_array, current.buffers,
                 next - task_start, work.tile_bytes);
    if (draws) {
      if (device::is_first_thread()) drawn[turn] = ticket;
      device::sync_block();
      next = drawn[turn];
    }
    next += device::block_count();
  }
  return 0;
}

enum class Exit { early, last, last_with_work_left };

/// Counts this block as finished. The fences hand its writes to whichever block comes last.
GRIDLOOM_DEVICE Exit check_out(const Launch& work, std::uint32_t stopped_at) {
  constexpr std::uint32_t stopped = 1U << 16U;  // More than the blocks that a GPU holds at once.
  GRIDLOOM_SHARED Exit exit;
  device::sync_block();
  if (device::is_first_thread()) {
    if (stopped_at != 0 && device::block_index() < max_waiting_blocks) {
      work.tally->stopped_at[device::block_index()] = stopped_at;
    }
    const std::uint32_t mine = stopped_at != 0 ? stopped + 1 : 1;
    const std::uint32_t all = device::add_acquire_release(&work.tally->finished, mine) + mine;
    exit = Exit::early;
    if (all % stopped == device::block_count()) {
      work.tally->finished = work.tally->drawn = 0;
      exit = all >= stopped ? Exit::last_with_work_left : Exit::last;
    }
  }
  device::sync_block();
  return exit;
}

/// The next tile that a block from `block` on left undone, plus one; 0 if there is none.
GRIDLOOM_DEVICE std::uint32_t take_leftover(const Launch& work, int& block) {
  for (; block < max_waiting_blocks; ++block) {
    const std::uint32_t stopped_at = work.tally->stopped_at[block];
    if (stopped_at == 0) continue;
    device::sync_block();
    if (device::is_first_thread()) work.tally->stopped_at[block] = 0;
    ++block;
    return stopped_at;
  }
  return 0;
}

/// Returns true in the one block that has seen all the writes done, if there is more for it to do.
template <int E>
GRIDLOOM_DEVICE bool write_all(const Launch& work, bool held_back) {
  const bool gated = work.gates.steps != 0;
  int leftover_block = -1;  // Not negative once this block is the last, and finishes the others'.
  for (std::uint32_t start = device::block_index() + 1; start != 0; held_back = false) {
    std::uint32_t stopped_at = held_back ? start : write_tiles<E>(work, start - 1);
    if (leftover_block < 0) {
      if (work.port_count == 0 && !gated) return false;
      const Exit exit = check_out(work, stopped_at);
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
  if (work.gates.steps != 0) return !peek_through(work.gates, brief_wait_ns);
  return work.tally != nullptr &&
         device::any_in_block(device::load_relaxed(&work.tally->failed) != 0);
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

template <int E>
GRIDLOOM_KERNEL(block_threads, resident_blocks)
void exchange(GRIDLOOM_CONSTANT Launch work) {
  // Another stream may fail the plan at any moment, so blocks need not agree on this. One that sees
  // the failure writes nothing, and the next wait for *ready* takes back what has been offered.
  const bool held_back = is_held_back(work);
  if ((work.steps & announce) != 0 && device::block_index() == 0) {
    if (held_back) {
      report_failure(work);
    } else {
      post_ready(work);
      report(work, ready_signals);
    }
  }
  // With tiles to write, blocks wait as they go. A barrier's empty ranks have none.
  const bool waits_while_writing = (work.steps & write) != 0 && work.tiles != 0;
  if ((work.steps & await_ready) != 0 && !waits_while_writing && !await_all(work, ready_signals)) {
    return;
  }
  if ((work.steps & write) != 0 && !write_all<E>(work, held_back)) return;
  if ((work.steps & signal_arrived) != 0) {
    // The writes were an earlier launch's, which a failure may have stopped.
    if ((work.steps & write) == 0 && held_back && !await_all(work, ready_signals)) return;
    post_arrived(work);
    report(work, arrived_signals);
  }
  if ((work.steps & await_arrived) != 0) await_all(work, arrived_signals);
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
  device::launch_kernel(pass_gates, 1, block_threads, stream, gates);
}

void store(Word* word, Word value, Stream stream) {
  device::launch_kernel(store_word, 1, 1, stream, Store{word, value});
}

void load_kernels() {
  device::load_kernel(store_word);
  device::load_kernel(pass_gates);
  for (const std::uint32_t element : {0, 1, 2, 4, 8, 16}) {
    with_kernel(element, [](auto kernel) { device::load_kernel(kernel); });
  }
}

void launch(const Launch& work, int blocks, Stream stream) {
  with_kernel(work.element, [&](auto kernel) {
    device::launch_kernel(kernel, blocks, block_threads, stream, work);
  });
}

}  // namespace gridloom::copy::gpu
