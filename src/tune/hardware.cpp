#include "tune/hardware.hpp"

#include <fstream>
#include <map>

#include <gridloom/context.hpp>

#include "group/agreement.hpp"
#include "kernels/host/host_copy.hpp"
#include "support/digest.hpp"

namespace gridloom::tuning {
namespace {

struct RankHardware {
  std::uint64_t host;  ///< Its lowest rank.
  std::uint64_t gpu;
  std::uint64_t models;
};

}  // namespace

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    if (line.starts_with("model name")) return line.substr(colon + 2);
    if (line.starts_with("CPU part")) return "Arm part " + line.substr(colon + 2);
  }
  return "unknown CPU";
}

std::string mpi_name() {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.substr(0, version.find_first_of(std::string_view(",\n\0", 3)));
}

std::string describe_hardware(const executor::Resources& resources) {
  group::Shared facts;
  std::uint64_t gpu = 0;
  group::all_or_none(resources.world, "tune", [&] {
    facts.add("gridloom", version());
    facts.add("mpi", mpi_name());
    facts.add("cpu", cpu_name());
    facts.add("simd", kernels::simd_target());
    if (!resources.on_device()) return;
    const device::Properties properties = device::properties(resources.gpu);
    gpu = properties.identity;
    facts.add("gpu", properties.name);
    facts.add("runtime", device::built_with());
    facts.add("time_sliced", resources.time_sliced);
  });

  // Hosts and GPUs are numbered as they appear, so that only who shares them counts.
  const std::uint64_t host = -resources.world.same_host()->max(-resources.world.rank());
  std::map<std::uint64_t, std::size_t> hosts;
  std::map<std::uint64_t, std::size_t> gpus;
  std::string placement;
  for (const RankHardware& rank :
       resources.world.gather(RankHardware{host, gpu, digest(facts.lines())})) {
    placement += fmt::format("{} {} {}\n", hosts.emplace(rank.host, hosts.size()).first->second,
                             gpus.emplace(rank.gpu, gpus.size()).first->second, rank.models);
  }
  facts.add("ranks", resources.world.size());
  facts.add("hosts", hosts.size());
  if (resources.on_device()) facts.add("gpus", gpus.size());
  facts.add("placement", fmt::format("{:016x}", digest(placement)));
  return facts.lines();
}

}  // namespace gridloom::tuning
