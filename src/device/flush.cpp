#include "device/flush.hpp"

namespace gridloom::device {

FlushDecision decide_flush(Flush setting, const Properties& gpu, const Path& path) {
  constexpr int ordered_for_owner = 100;
  const bool driver_will_not = gpu.is_amd || gpu.chip_to_chip || path.adapter_forces_flush;
  const auto flush = driver_will_not ? FlushDecision::read_back : FlushDecision::driver_call;
  const auto skip = FlushDecision::none;

  if (setting == Flush::always) return {flush, "the setting is always"};
  if (setting == Flush::never) return {skip, "the setting is never"};
  if (!path.may_be_rdma) return {skip, "the data does not come by GPUDirect RDMA"};
  if (path.adapter_forces_flush) return {flush, "the network adapter needs it"};
  if (gpu.is_amd && gpu.direct_managed_access) {
    return {skip, "the host has direct access to this AMD GPU's managed memory"};
  }
  if (gpu.is_amd) return {flush, "AMD GPUs do not order network writes"};
  if (gpu.capability < 90) return {flush, "GPUs before compute capability 9.0 need it"};
  if (gpu.chip_to_chip) return {flush, "the GPU has a chip-to-chip link to the CPU"};
  if (gpu.write_ordering < ordered_for_owner) {
    return {flush, "the driver does not report network writes as ordered"};
  }
  return {skip, "the GPU orders network writes"};
}

}  // namespace gridloom::device
