// Who may call MPI. A destructor runs wherever the last reference happens to be dropped: on a
// garbage collector's thread, or in a forked child, which shares the job's memory and sockets.
#pragma once

#include <memory>

namespace gridloom::group {

/// Whether this process was forked from one that had started MPI, or a context without it.
bool is_forked_child() noexcept;

/// This process is a rank of a job without MPI.
void note_rank_process() noexcept;

/// Throws in a forked child.
void refuse_forked_child();

/// The program has made a collective call on this thread, so the thread may call MPI.
void note_mpi_thread() noexcept;

/// Whether a destructor on this thread may call MPI, as far as MPI's thread level goes.
bool is_mpi_thread() noexcept;

/// Drops `object`, whose destructor may call MPI or write to peers. On a thread that may not call
/// MPI, that is left to `drop_deferred`. In a forked child it never happens.
void dispose(std::shared_ptr<const void> object) noexcept;

/// Drops what other threads have left, if this one may. Waits, collectives and MPI_Finalize call
/// it.
void drop_deferred() noexcept;

}  // namespace gridloom::group
