#pragma once

#include "support/shared_library.hpp"

namespace gridloom::transport::nccl {

/// NCCL's library. One that the process already has wins. Fails with `unsupported`, saying where it
/// looked and why it refused each candidate; only a success is remembered.
const SharedLibrary& find();

}  // namespace gridloom::transport::nccl
