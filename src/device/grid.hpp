#pragma once

namespace gridloom::device {

/// How a kernel is launched.
struct Grid {
  int blocks = 1;
  int threads = 1;
  int shared_bytes = 0;
  /// Whether it may start while the kernel before it is still running. It must then call
  /// `await_earlier_kernels` first. `load_kernel` says if the GPU and the build allow that.
  bool starts_early = false;
};

}  // namespace gridloom::device
