#include "transport/nccl/communicators.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <random>

#include "group/agreement.hpp"
#include "group/progress.hpp"

namespace gridloom::transport::nccl {
namespace {

constexpr const char* subject = "transport = nccl";

struct Pooled {
  std::shared_ptr<ncclComm> comm;
  int rank = 0;
  int size = 0;
  int gpu = 0;
};

/// By a serial number that is the same on the ranks of one communicator.
struct Pool {
  std::mutex mutex;
  std::map<std::int64_t, Pooled> all;
};

Pool& pool() {
  static auto* const only = new Pool;
  return *only;
}

/// Claims an idle communicator that fits this rank: the one with `serial`, or any if that is 0.
std::pair<std::int64_t, std::shared_ptr<ncclComm>> claim(const Setup& setup, std::int64_t serial) {
  const std::lock_guard lock(pool().mutex);
  for (const auto& [number, pooled] : pool().all) {
    const bool fits = pooled.rank == setup.world.rank() && pooled.size == setup.world.size() &&
                      pooled.gpu == setup.gpu;
    if (fits && pooled.comm.use_count() == 1 && (serial == 0 || serial == number)) {
      return {number, pooled.comm};
    }
  }
  return {0, nullptr};
}

std::shared_ptr<ncclComm> create(const Setup& setup) {
  group::Group& world = setup.world;
  ncclUniqueId id{};
  group::all_or_none(world, subject, [&] {
    group::complete_all();  // NCCL is about to block this thread.
    if (world.rank() == 0) check(api().get_unique_id(&id), "ncclGetUniqueId");
  });
  const std::string bytes = world.broadcast({reinterpret_cast<char*>(&id), sizeof id}, 0);
  std::memcpy(&id, bytes.data(), sizeof id);
  const std::int64_t serial = 1 + world.max(world.rank() == 0 ? std::random_device()() : 0);

  ncclComm_t made = nullptr;
  group::all_or_none(world, subject, [&] {
    const ncclResult_t code = api().init_rank(&made, world.size(), id, world.rank());
    if (code == ncclSuccess) return;
    fail(ErrorKind::unsupported, "NCCL did not start: {}; {}, or use transport mpi",
         api().error_string(code),
         setup.ranks_per_gpu > 1 ? "give each rank a GPU of its own"
                                 : "set NCCL_DEBUG=WARN to see why");
  });
  std::shared_ptr<ncclComm> comm(made, [](ncclComm_t) {});
  const std::lock_guard lock(pool().mutex);
  pool().all[serial] = {comm, world.rank(), world.size(), setup.gpu};
  return comm;
}

}  // namespace

std::shared_ptr<ncclComm> borrow_communicator(const Setup& setup) {
  group::Group& world = setup.world;
  group::all_or_none(world, subject, [&] {
    if (setup.gpu < 0) {
      fail(ErrorKind::unsupported,
           "it moves device memory only; make a device context, or use transport mpi");
    }
    api();
  });

  auto [serial, comm] = world.rank() == 0 ? claim(setup, 0) : decltype(claim(setup, 0)){};
  serial = world.max(serial);
  if (world.rank() != 0 && serial != 0) comm = claim(setup, serial).second;
  return world.all(comm != nullptr) ? comm : create(setup);
}

}  // namespace gridloom::transport::nccl
