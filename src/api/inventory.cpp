#include "api/inventory.hpp"

#include "copy/host/host_copy.hpp"
#include "device/runtime.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "transport/table.hpp"

namespace gridloom::detail {
namespace {

Component gpu() {
  const std::string runtime = device::built_with();
  if (const std::string why = device::why_unavailable(); !why.empty()) {
    return {"GPU", !runtime.empty(), false, runtime.empty() ? why : runtime + "; " + why};
  }
  const device::Properties first = device::properties(0);
  return {"GPU", true, true,
          fmt::format("{}; {} x {}{}", runtime, device::count(), first.name,
                      first.concurrent_processes && !first.is_amd ? ", under MPS" : "")};
}

}  // namespace

std::vector<Component> inventory() {
  std::vector<Component> all{{"SIMD", true, true, "Highway, " + copy::simd_target()}, gpu()};
  for (const Transport name :
       {Transport::mpi, Transport::ucx, Transport::nvshmem, Transport::nccl}) {
    transport::Availability found{false, false, "not in this build"};
    for (const transport::Entry& entry : transport::table()) {
      if (entry.name == name) found = entry.availability();
    }
    all.push_back({"transport " + to_string(name), found.built, found.usable, found.detail});
  }
  return all;
}

}  // namespace gridloom::detail
