#include "api/dropped_runtimes.hpp"

#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "api/runtime.hpp"
#include "group/caller.hpp"

namespace gridloom::detail {
namespace {

/// Nothing waits while it holds the mutex, because destructors take it.
struct Runtimes {
  std::mutex mutex;
  std::set<Runtime*> all;
  std::vector<Runtime*> buried;
};

Runtimes& runtimes() {
  static auto* const only = new Runtimes;
  return *only;
}

void destroy(Runtime* runtime) {
  {
    const std::lock_guard lock(runtimes().mutex);
    runtimes().all.erase(runtime);
  }
  delete runtime;
}

void bury(Runtime* runtime) noexcept {
  runtime->print_unheard();
  runtime->world().exit_notices().leave();
  if (!runtime->resources().on_device()) return destroy(runtime);
  const std::lock_guard lock(runtimes().mutex);
  runtimes().buried.push_back(runtime);
}

Runtime* take_buried() {
  const std::lock_guard lock(runtimes().mutex);
  if (runtimes().buried.empty()) return nullptr;
  Runtime* const last = runtimes().buried.back();
  runtimes().buried.pop_back();
  return last;
}

/// This runs after the program's global destructors.
[[gnu::destructor]] void at_exit() {
  if (group::is_forked_child() || !group::is_mpi_thread()) return;
  const std::unique_lock lock(runtimes().mutex, std::try_to_lock);
  if (!lock) return;
  for (Runtime* const runtime : runtimes().all) {
    if (runtime->resources().on_device()) runtime->print_unheard();
  }
}

}  // namespace

std::shared_ptr<Runtime> keep(std::unique_ptr<Runtime> runtime) {
  std::shared_ptr<Runtime> owner(runtime.release(), bury);
  {
    const std::lock_guard lock(runtimes().mutex);
    runtimes().all.insert(owner.get());
  }
  return {owner.get(), [owner](Runtime*) mutable { group::dispose(std::move(owner)); }};
}

void destroy_dropped_runtimes() {
  while (Runtime* const runtime = take_buried()) {
    group::complete_all();
    const device::Selected selected(runtime->resources().gpu);
    device::synchronize_device();
    runtime->print_unheard();
    destroy(runtime);
  }
}

}  // namespace gridloom::detail
