#include "group/communicators.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "group/caller.hpp"
#include "group/group.hpp"
#include "group/port.hpp"

namespace gridloom::group {
namespace {

struct Adopted {
  std::shared_ptr<Communicator> comm;
  std::shared_ptr<Communicator> second;
  std::shared_ptr<ExitNotices> exit_notices;
  std::unique_ptr<Request> barrier{};
  std::vector<std::shared_ptr<const void>> held{};

  void part() noexcept try {
    exit_notices->leave();
    if (!barrier && exit_notices->is_sound()) barrier = second->barrier();
  } catch (const std::exception&) {  // It is then never freed.
  }

  /// Whether it is over, and so has been freed.
  bool free() noexcept try {
    if (!barrier || !exit_notices->is_sound() || !exit_notices->is_over()) return false;
    if (!barrier->test()) return false;
    exit_notices->close();
    comm->free();
    second->free();
    return true;
  } catch (const std::exception&) {
    return false;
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

Registry& mpi_registry() {
  static auto* const only = new Registry;
  return *only;
}

/// These are apart, since they outlive MPI, and their threads may not be allowed to call it.
Registry& bootstrap_registry() {
  static auto* const only = new Registry;
  return *only;
}

Registry& registry_of(const Communicator& comm) {
  return comm.uses_mpi() ? mpi_registry() : bootstrap_registry();
}

/// MPI_Finalize calls this first.
int at_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  if (is_forked_child()) return MPI_SUCCESS;
  note_mpi_thread();
  drop_deferred();
  const std::lock_guard lock(mpi_registry().mutex);
  for (Adopted& each : mpi_registry().all) each.part();
  mpi_registry().linger([](Adopted& each) {
    each.exit_notices->listen();
    return !each.exit_notices->is_sound() && each.exit_notices->is_sent();
  });
  for (Adopted& each : mpi_registry().all) each.exit_notices->close();
  return MPI_SUCCESS;
}

/// For a program that exits without MPI_Finalize. This runs after its global destructors, which may
/// still make calls. An exit with an error may come from within MPI, and ends the job anyway.
[[gnu::destructor]] void at_exit() {
  if (!mpi_registry().exits_well || !is_mpi_thread() || !mpi_is_running()) return;
  const std::unique_lock lock(mpi_registry().mutex, std::try_to_lock);
  if (!lock) return;
  for (Adopted& each : mpi_registry().all) each.exit_notices->leave();
  mpi_registry().linger([](Adopted& each) { return each.exit_notices->is_sent(); });
}

/// Without MPI, exiting is the usual way to leave. A rank stays until it has heard from the peers
/// that it told, since closing a connection between hosts can lose what it last sent.
[[gnu::destructor]] void at_exit_without_mpi() {
  if (is_forked_child()) return;
  Registry& groups = bootstrap_registry();
  const std::unique_lock lock(groups.mutex, std::try_to_lock);
  if (!lock) return;
  for (Adopted& each : groups.all) each.exit_notices->leave();
  groups.linger([](Adopted& each) {
    ExitNotices& notices = *each.exit_notices;
    return notices.is_sound() && network_link() != nullptr ? notices.is_over() : notices.is_sent();
  });
}

}  // namespace

void adopt(std::shared_ptr<Communicator> comm, std::shared_ptr<Communicator> second,
           std::shared_ptr<ExitNotices> exit_notices) {
  Registry& groups = registry_of(*comm);
  const std::lock_guard lock(groups.mutex);
  if (comm->uses_mpi() && !std::exchange(groups.hooked, true)) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    MPI_Comm_free_keyval(&key);
    on_exit([](int status, void*) { mpi_registry().exits_well = status == 0; }, nullptr);
  }
  groups.sweep();
  groups.all.push_back({std::move(comm), std::move(second), std::move(exit_notices)});
}

void hold_until_freed(const Communicator& comm,
                      const std::shared_ptr<const void>& memory) noexcept {
  const std::lock_guard lock(registry_of(comm).mutex);
  for (Adopted& each : registry_of(comm).all) {
    if (each.comm.get() == &comm) each.held.push_back(memory);
  }
}

void leave_group(const Communicator& comm) noexcept {
  if (!comm.is_open()) return;
  const std::lock_guard lock(registry_of(comm).mutex);
  for (Adopted& each : registry_of(comm).all) {
    if (each.comm.get() == &comm) each.part();
  }
}

}  // namespace gridloom::group
