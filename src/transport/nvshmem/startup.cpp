#include "transport/nvshmem/startup.hpp"

#include <cstdlib>
#include <random>

#include "device/flush.hpp"
#include "group/agreement.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "transport/nvshmem/api.hpp"
#include "transport/nvshmem/environment.hpp"
#include "transport/nvshmem/granularity.hpp"

namespace gridloom::transport::nvshmem {
namespace {

constexpr const char* subject = "transport = nvshmem";

/// What this library started. `serial` is the same on the ranks that started it together.
struct Instance {
  std::int64_t serial = 0;
  int gpu = -1;
} instance;

[[noreturn]] void decline(const std::string& problem, const std::string& remedy) {
  fail(ErrorKind::unsupported, "{}; {}, or use transport mpi", problem, remedy);
}

void check_gpu(const Setup& setup) {
  if (setup.gpu < 0) decline("it moves device memory only", "make a device context");
  constexpr int oldest = CUDART_VERSION >= 13000 ? 75 : 70;
  if (const device::Properties gpu = device::properties(setup.gpu); gpu.capability < oldest) {
    decline(fmt::format("NVSHMEM does not support the {}", gpu.name),
            fmt::format("use compute capability {}.{} or later", oldest / 10, oldest % 10));
  }
  if (setup.ranks_per_gpu == 1) return;
  if (setup.time_sliced || mps_percentage() * setup.ranks_per_gpu > 100) {
    decline(fmt::format("{} ranks share a GPU", setup.ranks_per_gpu),
            fmt::format("run them under MPS with CUDA_MPS_ACTIVE_THREAD_PERCENTAGE at most {}",
                        100 / setup.ranks_per_gpu));
  }
}

/// What would fail or be unsafe between hosts is refused before NVSHMEM takes memory and a core.
void check_network(const Setup& setup) {
  const Environment environment = read_environment(find().version);
  const std::string& transport = environment.remote_transport;
  if (setup.one_host || transport == "none") return;
  if (transport == "ibrc" && setup.adapters.slingshot && !setup.adapters.verbs) {
    decline("the network is Slingshot, and NVSHMEM is set up for InfiniBand",
            "set NVSHMEM_REMOTE_TRANSPORT=libfabric and NVSHMEM_DISABLE_CUDA_VMM=1");
  }
  needs_flush(setup, true);
}

void decline_other_ranks(const std::string& detail) {
  decline("NVSHMEM serves one set of ranks per process, and " + detail,
          "use the communicator that it was started on");
}

void check_running(const Setup& setup) {
  if (api().init_status() == NVSHMEM_STATUS_LIMITED_MPG) {
    decline("NVSHMEM found ranks sharing a GPU without their own shares of it",
            "run them under MPS with CUDA_MPS_ACTIVE_THREAD_PERCENTAGE at most 100 / ranks");
  }
  if (api().pe_count() != setup.world.size() || api().my_pe() != setup.world.rank()) {
    decline_other_ranks(
        fmt::format("there this is rank {} of {}", api().my_pe(), api().pe_count()));
  }
  if (instance.serial != 0 && instance.gpu != setup.gpu) {
    decline(fmt::format("NVSHMEM is bound to GPU {}", instance.gpu), "make that GPU current");
  }
}

/// The user's own values win.
void set_defaults(const Setup& setup) {
  if (setup.one_host) setenv("NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo", 0);
  // It would open several of NCCL's communicators, for collectives that this library never makes.
  setenv("NVSHMEM_DISABLE_NCCL", "1", 0);
  const bool is_one_gpu = setup.ranks_per_gpu > 1 && setup.ranks_per_gpu == setup.world.size();
  if (is_one_gpu) setenv("NVSHMEM_REMOTE_TRANSPORT", "none", 0);
}

void initialize(const Setup& setup) {
  group::Group& world = setup.world;
  nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
  group::all_or_none(world, subject, [&] {
    set_defaults(setup);
    if (world.rank() == 0 && api().get_unique_id(&id) != 0) {
      decline("NVSHMEM's bootstrap did not start", "set NVSHMEM_DEBUG=INFO to see why");
    }
  });
  const std::string bytes = world.broadcast({reinterpret_cast<char*>(&id), sizeof id}, 0);
  std::memcpy(&id, bytes.data(), sizeof id);
  const std::int64_t serial = 1 + world.max(world.rank() == 0 ? std::random_device()() : 0);

  group::all_or_none(world, subject, [&] {
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    if (api().set_unique_id(world.rank(), world.size(), &id, &attributes) != 0 ||
        api().init(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes) != 0 || !api().is_initialized()) {
      decline("NVSHMEM did not start", "set NVSHMEM_DEBUG=INFO to see why");
    }
    instance = {serial, setup.gpu};
    check_running(setup);
  });
}

}  // namespace

bool needs_flush(const Setup& setup, bool crosses_network) {
  const device::FlushDecision decision = device::decide_flush(
      *setup.options.flush, device::properties(setup.gpu),
      {.may_be_rdma = crosses_network, .adapter_forces_flush = setup.adapters.data_direct});
  if (decision.method == device::FlushDecision::read_back && crosses_network) {
    decline(fmt::format("data from the network needs a flush, as {}, and neither NVSHMEM nor the "
                        "driver makes one here",
                        decision.reason),
            "set GRIDLOOM_FLUSH=never if you know that it is not needed, take transport nccl");
  }
  return decision.method != device::FlushDecision::none;
}

bool is_guest() { return instance.serial == 0; }

void ensure_running(const Setup& setup) {
  group::Group& world = setup.world;
  bool running = false;
  group::all_or_none(world, subject, [&] {
    check_gpu(setup);
    check_network(setup);
    running = api().is_initialized();
    if (running) check_running(setup);
  });

  const std::int64_t mine = running ? instance.serial : -1;
  const std::int64_t highest = world.max(mine);
  group::all_or_none(world, subject, [&] {
    if (mine != highest) decline_other_ranks("some of these ranks already belong to another");
    protect_old_version(find().version, running && instance.serial == 0, world.rank() == 0);
  });
  if (!running) initialize(setup);
}

}  // namespace gridloom::transport::nvshmem
