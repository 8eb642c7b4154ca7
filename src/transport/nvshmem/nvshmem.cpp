#include "transport/nvshmem/nvshmem.hpp"

#include <sched.h>

#include <utility>

#include "device/flush.hpp"
#include "group/agreement.hpp"
#include "support/fail.hpp"
#include "transport/nvshmem/api.hpp"
#include "transport/nvshmem/heap.hpp"
#include "transport/nvshmem/puts.hpp"
#include "transport/nvshmem/startup.hpp"

namespace gridloom::transport::nvshmem {
namespace {

bool has_two_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) > 1;
}

/// Collective.
Network survey_network(const Setup& setup) {
  group::Group& world = setup.world;
  Network network{.promises = read_environment(find().version).promises,
                  .spare = allocate(world, sizeof(std::uint64_t), setup.ranks_per_gpu, "Context")};
  // Both ends of a message must count on the same.
  network.promises.quiet_lands = world.all(network.promises.quiet_lands);

  bool crosses_network = false;
  for (int rank = 0; rank < world.size(); ++rank) {
    crosses_network |= rank != world.rank() && api().pointer(network.spare.get(), rank) == nullptr;
  }
  group::all_or_none(world, "transport = nvshmem", [&] {
    network.needs_flush = needs_flush(setup, crosses_network);
    if (!network.needs_flush || network.promises.flushes) return;
    // The first use of the driver's flush may fail or wait, which a call must not.
    device::flush_network_writes();
    const device::OwnedStream stream = device::make_stream();
    device::flush_network_writes(device::stream_of(stream));
    device::synchronize(device::stream_of(stream));
  });

  if (!world.all(!crosses_network || has_two_cores())) {
    print_once(world,
               "a rank is bound to one core, which it shares with the thread that carries all of "
               "NVSHMEM's puts. Give each rank two cores, as with srun --cpus-per-task=2.");
  }
  return network;
}

class NvshmemBackend final : public TransportBackend {
 public:
  explicit NvshmemBackend(const Setup& setup) : setup_(setup), network_(survey_network(setup)) {}

  [[nodiscard]] Abilities abilities() const override {
    Abilities all = nvshmem::abilities(Memory::device);
    all.needs_acquire = network_.needs_flush;
    return all;
  }

  std::unique_ptr<symmetric::Heap> make_heap(group::RetireList& retire_list) override {
    return nvshmem::make_heap(setup_, retire_list, network_.spare);
  }

  std::unique_ptr<GroupedChannel> open_grouped_channel(const GroupedChannelSpec& spec) override {
    // A guest cannot know how many teams the program has left.
    auto team = is_guest() ? whole_team() : team_for(setup_.world, spec.peers);
    return make_grouped_channel(network_, spec, std::move(team), make_count());
  }

  std::unique_ptr<RmaChannel> open_rma_channel(const RmaChannelSpec& spec) override {
    return make_rma_channel(network_, spec, make_count());
  }

 private:
  std::shared_ptr<std::byte> make_count() {
    if (network_.promises.quiet_lands) return nullptr;
    return allocate(setup_.world, sizeof(std::uint64_t), setup_.ranks_per_gpu,
                    "transport = nvshmem");
  }

  Setup setup_;
  Network network_;
};

}  // namespace

Availability availability() {
  try {
    const auto [major, minor, patch] = find().version;
    const std::string found =
        fmt::format("NVSHMEM {}.{}.{} at {}", major, minor, patch, api().library.path());
    const bool has_gpu = device::why_unavailable().empty();
    return {true, has_gpu, has_gpu ? found : found + "; there is no GPU"};
  } catch (const Error& error) {
    return {true, false, error.what()};
  }
}

std::unique_ptr<TransportBackend> start(const Setup& setup) {
  ensure_running(setup);
  return std::make_unique<NvshmemBackend>(setup);
}

}  // namespace gridloom::transport::nvshmem
