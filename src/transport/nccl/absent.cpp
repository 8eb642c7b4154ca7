// Takes the transport's place in a build without NCCL's headers.
#include "support/fail.hpp"
#include "transport/nccl/nccl.hpp"

namespace gridloom::transport::nccl {

Availability availability() {
  return {false, false, "not in this build; configure with -DGRIDLOOM_NCCL=ON to see why"};
}

std::unique_ptr<TransportBackend> start(const Setup& setup) {
  fail(ErrorKind::unsupported, "Context on rank {}: transport = nccl is {}", setup.world.rank(),
       availability().detail);
}

}  // namespace gridloom::transport::nccl
