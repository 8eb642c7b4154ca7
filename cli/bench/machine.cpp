#include "bench/machine.hpp"

#include <algorithm>
#include <thread>

#include "device/runtime.hpp"
#include "kernels/host/host_copy.hpp"
#include "support/fail.hpp"
#include "tune/hardware.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

Machine::Gpu survey_gpu(const world::Communicator& node) {
  const device::Properties mine = device::properties(device::current());
  std::vector<std::uint64_t> all(static_cast<std::size_t>(world::size(node)));
  MPI_Allgather(&mine.identity, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, *node);
  const std::int64_t sharing = std::count(all.begin(), all.end(), mine.identity);
  return {mine.name, world::max(sharing), mine.concurrent_processes};
}

std::string sharing_caveat(const Machine::Gpu& gpu) {
  return fmt::format("{} ranks share one GPU, {}: this says nothing about NVLink or a network",
                     gpu.ranks_per_gpu, gpu.mps ? "under MPS" : "in time slices without MPS");
}

}  // namespace

void select_gpu() {
  const int local_rank = world::rank(world::node());
  if (const std::string why = device::why_unavailable(); !why.empty()) {
    fail(ErrorKind::unsupported, "--memory device needs a GPU: {}", why);
  }
  device::select(local_rank % device::count());
}

Machine survey_machine(Memory memory) {
  const world::Communicator node = world::node();
  Machine machine;
  machine.cpu = tuning::cpu_name();
  machine.simd = kernels::simd_target();
  machine.mpi = tuning::mpi_name();
  machine.ranks = world::size();
  machine.nodes = world::sum(world::rank(node) == 0 ? 1 : 0);

  if (memory == Memory::device) {
    machine.gpu = survey_gpu(node);
    if (machine.gpu->ranks_per_gpu > 1) machine.caveats.push_back(sharing_caveat(*machine.gpu));
  }
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  if (cores > 0 && world::size(node) > cores) {
    machine.caveats.push_back(fmt::format("{} ranks share {} cores: times include waiting for one",
                                          world::size(node), cores));
  }
  return machine;
}

}  // namespace gridloom::cli
