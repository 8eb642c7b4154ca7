// The transport in a build without UCX's headers.
#include "support/fail.hpp"
#include "transport/ucx/ucx.hpp"

namespace gridloom::transport::ucx {

Availability availability() { return {false, false, GRIDLOOM_UCX_ABSENCE}; }

std::unique_ptr<TransportBackend> start(const Setup& setup) {
  fail(ErrorKind::unsupported,
       "Context on rank {}: transport = ucx is not in this build ({}); use auto or mpi",
       setup.world.rank(), availability().detail);
}

std::unique_ptr<group::Link> open_link() {
  fail(ErrorKind::unsupported, "it is not in this build ({})", availability().detail);
}

device::Path device_path(const Adapters& /*adapters*/) { return {.may_be_rdma = false}; }

}  // namespace gridloom::transport::ucx
