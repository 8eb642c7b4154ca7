// One-sided puts through UCX, which is loaded at run time.
#pragma once

#include "device/flush.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::ucx {

Availability availability();
/// It runs only on request.
inline bool suits(const Setup& /*setup*/) { return false; }
std::unique_ptr<Carrier> start(const Setup& setup);

/// How UCX's writes would reach a GPU of this host.
device::Path device_path(const Adapters& adapters = list_adapters());

}  // namespace gridloom::transport::ucx
