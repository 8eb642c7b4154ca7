#include "api/inventory.hpp"

#include <array>

#include "device/runtime.hpp"
#include "kernels/host/host_copy.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "transport/table.hpp"
#include "transport/ucx/ucx.hpp"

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

/// What a context on the current GPU would do after UCX has written to it.
Component flush() {
  constexpr std::array methods{"none", "by the driver's call", "by a read-back"};
  try {
    const device::FlushDecision decision = device::decide_flush(
        *resolve({}).flush, device::properties(device::current()), transport::ucx::device_path());
    return {"GPU flush", true, true,
            fmt::format("{}: {}", methods[decision.method], decision.reason)};
  } catch (const Error& error) {
    return {"GPU flush", true, false, error.what()};
  }
}

}  // namespace

std::vector<Component> inventory() {
  std::vector<Component> all{{"SIMD", true, true, "Highway, " + kernels::simd_target()}, gpu()};
  for (const Transport name :
       {Transport::mpi, Transport::ucx, Transport::nvshmem, Transport::nccl}) {
    transport::Availability found{false, false, "not in this build"};
    for (const transport::Entry& entry : transport::table()) {
      if (entry.name == name) found = entry.availability();
    }
    all.push_back({"transport " + to_string(name), found.built, found.usable, found.detail});
  }
  if (device::why_unavailable().empty()) all.push_back(flush());
  return all;
}

}  // namespace gridloom::detail
