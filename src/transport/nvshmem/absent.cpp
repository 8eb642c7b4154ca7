// Takes the transport's place in a build without NVSHMEM's headers.
#include "support/fail.hpp"
#include "transport/nvshmem/nvshmem.hpp"

namespace gridloom::transport::nvshmem {

Availability availability() {
  return {false, false, "not in this build; configure with -DGRIDLOOM_NVSHMEM=ON to see why"};
}

std::unique_ptr<TransportBackend> start(const Setup& setup) {
  fail(ErrorKind::unsupported, "Context on rank {}: transport = nvshmem is {}", setup.world.rank(),
       availability().detail);
}

}  // namespace gridloom::transport::nvshmem
