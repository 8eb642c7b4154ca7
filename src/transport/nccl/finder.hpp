// The build compiles finder.cpp for CUDA, or rccl_finder.cpp for HIP.
#pragma once

#include "support/shared_library.hpp"

namespace gridloom::transport::nccl {

struct Names {
  const char* title;
  /// How the file names of its network plugins start.
  const char* plugin;
};

extern const Names names;

/// The library. One that the process already has wins. Fails with `unsupported`, saying where it
/// looked and why it refused each candidate; only a success is remembered.
const SharedLibrary& find();

}  // namespace gridloom::transport::nccl
