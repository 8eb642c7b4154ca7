#include "group/caller.hpp"

#include <mpi.h>
#include <pthread.h>

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "group/group.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

bool is_child = false;
std::atomic<bool> is_rank = false;

// A process that forks before MPI_Init may go on to be a rank itself.
[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    int initialized = 0;
    MPI_Initialized(&initialized);
    is_child = initialized != 0 || is_rank;
  });
}

/// Whether only one thread at a time may be inside MPI. A collector does not wait for its turn.
std::atomic<bool> is_single_caller = false;
thread_local bool calls_mpi = false;

struct Deferred {
  std::mutex mutex;
  std::vector<std::shared_ptr<const void>> objects;
};

std::atomic<bool> has_deferred = false;

Deferred& deferred() {
  static auto* const only = new Deferred;
  return *only;
}

}  // namespace

bool is_forked_child() noexcept { return is_child; }

void note_rank_process() noexcept { is_rank = true; }

void refuse_forked_child() {
  if (!is_child) return;
  fail(ErrorKind::invalid_state,
       "this process was forked from a rank, and is no part of the job; only its parent may "
       "construct objects and run plans");
}

void note_mpi_thread() noexcept {
  if (std::exchange(calls_mpi, true)) return;
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  is_single_caller = level < MPI_THREAD_MULTIPLE;
}

bool is_mpi_thread() noexcept { return calls_mpi || !is_single_caller; }

void dispose(std::shared_ptr<const void> object) noexcept {
  if (!object) return;
  if (is_child) {
    // Only the forking thread lives on, and another may have held the lock.
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a few bytes, once.
    static auto* const kept = new std::vector<std::shared_ptr<const void>>;
    kept->push_back(std::move(object));
  } else if (!is_mpi_thread() && mpi_is_running()) {
    const std::lock_guard lock(deferred().mutex);
    deferred().objects.push_back(std::move(object));
    has_deferred = true;
  }
}

void drop_deferred() noexcept {
  if (!has_deferred || is_child || !is_mpi_thread()) return;
  std::vector<std::shared_ptr<const void>> objects;
  const std::lock_guard lock(deferred().mutex);  // Released before they are dropped.
  objects.swap(deferred().objects);
  has_deferred = false;
}

}  // namespace gridloom::group
