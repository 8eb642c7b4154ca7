#include "group/parting.hpp"

#include <chrono>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "group/group.hpp"

namespace gridloom::group {
namespace {

struct Adopted {
  MPI_Comm comm;
  bool parting = false;
  MPI_Request barrier = MPI_REQUEST_NULL;
  std::vector<std::shared_ptr<const void>> held{};

  void part() {
    if (!parting) MPI_Ibarrier(comm, &barrier);
    parting = true;
  }
};

struct Registry {
  std::mutex mutex;
  std::list<Adopted> all;
  /// Held for communicators that will never be parted with.
  std::vector<std::shared_ptr<const void>> held_for_good;
  bool hooked = false;

  void sweep() {
    all.remove_if([](Adopted& each) {
      int done = 0;
      if (each.parting) MPI_Test(&each.barrier, &done, MPI_STATUS_IGNORE);
      if (done != 0) MPI_Comm_free(&each.comm);
      return done != 0;
    });
  }
};

Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

/// MPI_Finalize calls this first. Tidiness is not worth waiting long for a rank that is late.
int at_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  const std::lock_guard lock(registry().mutex);
  for (Adopted& each : registry().all) each.part();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (!registry().all.empty() && std::chrono::steady_clock::now() < deadline) {
    registry().sweep();
    std::this_thread::yield();
  }
  registry().all.clear();
  return MPI_SUCCESS;
}

}  // namespace

void adopt(MPI_Comm comm) {
  const std::lock_guard lock(registry().mutex);
  if (!registry().hooked) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    MPI_Comm_free_keyval(&key);
    registry().hooked = true;
  }
  registry().sweep();
  registry().all.push_back({comm});
}

void hold_until_parted(MPI_Comm comm, const std::shared_ptr<const void>& memory) noexcept {
  const std::lock_guard lock(registry().mutex);
  for (Adopted& each : registry().all) {
    if (each.comm == comm) each.held.push_back(memory);
  }
}

void part_with(MPI_Comm comm, bool sound) noexcept {
  if (!mpi_is_running()) return;
  const std::lock_guard lock(registry().mutex);
  registry().all.remove_if([&](const Adopted& each) {
    if (each.comm != comm || sound) return false;
    for (const auto& memory : each.held) registry().held_for_good.push_back(memory);
    return true;
  });
  for (Adopted& each : registry().all) {
    if (each.comm == comm) each.part();
  }
}

}  // namespace gridloom::group
