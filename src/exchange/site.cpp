#include "exchange/site.hpp"

#include "copy/gpu/gpu_copy.hpp"
#include "copy/host_batches.hpp"

namespace gridloom::exchange {

std::unique_ptr<copy::Batches> prepare(const Site& site, const std::vector<copy::Batch>& batches,
                                       std::int64_t bytes_per_call, copy::gpu::Tally* tally) {
  if (site.on_device()) return std::make_unique<copy::GpuCopy>(batches, tally);
  return std::make_unique<copy::HostBatches>(batches, copy::stores_for(bytes_per_call), site.pool);
}

}  // namespace gridloom::exchange
