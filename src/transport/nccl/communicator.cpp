#include "transport/nccl/communicator.hpp"

#include <cstring>
#include <random>
#include <thread>
#include <utility>

#include "group/agreement.hpp"
#include "group/progress.hpp"

namespace gridloom::transport::nccl {
namespace {

constexpr const char* subject = "transport = nccl";

struct Pooled {
  std::int64_t serial = 0;  ///< The same on the ranks of one communicator.
  std::shared_ptr<Communicator> communicator;
  int rank = 0;
  int size = 0;
  int gpu = 0;
};

struct Pool {
  std::mutex mutex;
  /// Newest first, since an older one may have been aborted on another rank.
  std::list<Pooled> all;
};

Pool& pool() {
  static auto* const only = new Pool;
  return *only;
}

/// Claims an idle communicator that fits this rank: the one with `serial`, or any if that is 0.
Pooled claim(const Setup& setup, std::int64_t serial) {
  const std::lock_guard lock(pool().mutex);
  const auto is_idle = [](const Pooled& pooled) { return pooled.communicator.use_count() == 1; };
  pool().all.remove_if(
      [&](const Pooled& pooled) { return is_idle(pooled) && pooled.communicator->has_failed(); });
  for (const Pooled& pooled : pool().all) {
    const bool fits = pooled.rank == setup.world.rank() && pooled.size == setup.world.size() &&
                      pooled.gpu == setup.gpu;
    if (fits && is_idle(pooled) && (serial == 0 || serial == pooled.serial)) return pooled;
  }
  return {};
}

std::shared_ptr<Communicator> create(const Setup& setup) {
  group::Group& world = setup.world;
  abi::UniqueId id{};
  group::all_or_none(world, subject, [&] {
    group::complete_all();  // NCCL is about to block this thread.
    if (world.rank() == 0) check(api().get_unique_id(&id), "ncclGetUniqueId");
  });
  const std::string bytes = world.broadcast({reinterpret_cast<char*>(&id), sizeof id}, 0);
  std::memcpy(&id, bytes.data(), sizeof id);
  const std::int64_t serial = 1 + world.max(world.rank() == 0 ? std::random_device()() : 0);

  abi::Comm* handle = nullptr;
  group::all_or_none(world, subject, [&] {
    const abi::Result code = api().init_rank(&handle, world.size(), id, world.rank());
    if (code == abi::success) return;
    fail(ErrorKind::unsupported, "NCCL did not start: {}; {}, or use transport mpi",
         api().error_string(code),
         setup.ranks_per_gpu > 1 ? "give each rank a GPU of its own"
                                 : "set NCCL_DEBUG=WARN to see why");
  });
  auto made = std::make_shared<Communicator>(handle);
  const std::lock_guard lock(pool().mutex);
  pool().all.push_front({serial, made, world.rank(), world.size(), setup.gpu});
  return made;
}

}  // namespace

std::shared_ptr<Communicator> Communicator::borrow(const Setup& setup) {
  group::Group& world = setup.world;
  Pooled claimed = world.rank() == 0 ? claim(setup, 0) : Pooled{};
  const std::int64_t serial = world.max(claimed.serial);
  if (world.rank() != 0 && serial != 0) claimed = claim(setup, serial);
  return world.all(claimed.communicator != nullptr) ? claimed.communicator : create(setup);
}

std::shared_ptr<void> Communicator::on_abort(std::function<void()> listener) {
  const std::lock_guard lock(listeners_mutex_);
  if (is_aborted_) {
    fail(ErrorKind::invalid_state, "{} was aborted after a failure; make a new context",
         names.title);
  }
  const auto entry = listeners_.insert(listeners_.end(), std::move(listener));
  return {this, [entry](Communicator* self) {
            const std::lock_guard erasing(self->listeners_mutex_);
            self->listeners_.erase(entry);
          }};
}

bool Communicator::has_failed() const {
  abi::Result state = abi::success;
  if (is_aborted_ || api().get_error(handle_, &state) != abi::success) return true;
  return state != abi::success && state != abi::in_progress;
}

void Communicator::abort() {
  const std::lock_guard lock(listeners_mutex_);
  if (is_aborted_) return;
  // First, so that no plan takes a round that was dropped or cut short for a good one.
  for (const auto& listener : listeners_) listener();
  is_aborted_ = true;
  // NCCL's abort waits for the GPU, and for captured graphs to be destroyed.
  std::thread([self = shared_from_this()] {
    self->use([](abi::Comm*) {});  // Lets a call that is under way end.
    api().abort(self->handle_);
  }).detach();
}

}  // namespace gridloom::transport::nccl
