#include "group/communicators.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "group/caller.hpp"
#include "group/group.hpp"

namespace gridloom::group {
namespace {

struct Adopted {
  MPI_Comm comm;
  MPI_Comm second;
  std::shared_ptr<ExitNotices> exit_notices;
  bool is_leaving = false;
  MPI_Request barrier = MPI_REQUEST_NULL;
  std::vector<std::shared_ptr<const void>> held{};

  void part() {
    exit_notices->leave();
    if (!std::exchange(is_leaving, true) && exit_notices->is_sound())
      MPI_Ibarrier(second, &barrier);
  }

  /// Whether it is over, and so has been freed.
  bool free() {
    int done = 0;
    if (!is_leaving || !exit_notices->is_sound() || !exit_notices->is_over()) return false;
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    if (done == 0) return false;
    exit_notices->close();
    MPI_Comm_free(&comm);
    MPI_Comm_free(&second);
    return true;
  }
};

struct Registry {
  std::mutex mutex;
  std::list<Adopted> all;
  bool hooked = false;
  bool exits_well = false;

  void sweep() {
    all.remove_if([](Adopted& each) { return each.free(); });
  }

  /// Tidiness is not worth waiting long for a rank that is late.
  void linger(bool (*is_done)(Adopted&)) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    do {
      sweep();
      std::this_thread::yield();
    } while (!std::ranges::all_of(all, is_done) && std::chrono::steady_clock::now() < deadline);
  }
};

Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

/// MPI_Finalize calls this first.
int at_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  if (is_forked_child()) return MPI_SUCCESS;
  note_mpi_thread();
  drop_deferred();
  const std::lock_guard lock(registry().mutex);
  for (Adopted& each : registry().all) each.part();
  registry().linger([](Adopted& each) {
    each.exit_notices->listen();
    return !each.exit_notices->is_sound() && each.exit_notices->is_sent();
  });
  for (Adopted& each : registry().all) each.exit_notices->close();
  return MPI_SUCCESS;
}

/// For a program that exits without MPI_Finalize. This runs after its global destructors, which may
/// still make calls. An exit with an error may come from within MPI, and ends the job anyway.
[[gnu::destructor]] void at_exit() {
  if (!registry().exits_well || !is_mpi_thread() || !mpi_is_running()) return;
  const std::unique_lock lock(registry().mutex, std::try_to_lock);
  if (!lock) return;
  for (Adopted& each : registry().all) each.exit_notices->leave();
  registry().linger([](Adopted& each) { return each.exit_notices->is_sent(); });
}

}  // namespace

void adopt(MPI_Comm comm, MPI_Comm second, std::shared_ptr<ExitNotices> exit_notices) {
  const std::lock_guard lock(registry().mutex);
  if (!std::exchange(registry().hooked, true)) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    MPI_Comm_free_keyval(&key);
    on_exit([](int status, void*) { registry().exits_well = status == 0; }, nullptr);
  }
  registry().sweep();
  registry().all.push_back({comm, second, std::move(exit_notices)});
}

void hold_until_freed(MPI_Comm comm, const std::shared_ptr<const void>& memory) noexcept {
  const std::lock_guard lock(registry().mutex);
  for (Adopted& each : registry().all) {
    if (each.comm == comm) each.held.push_back(memory);
  }
}

void leave_group(const ExitNotices& exit_notices) noexcept {
  if (!mpi_is_running()) return;
  const std::lock_guard lock(registry().mutex);
  for (Adopted& each : registry().all) {
    if (each.exit_notices.get() == &exit_notices) each.part();
  }
}

}  // namespace gridloom::group
