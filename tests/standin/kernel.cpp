// The real kernel, in the stand-in's dialect.
#include <kernel_dialect.hpp>
#include <span>

#include "kernels/gpu/launch.hpp"
#include "standin/copies.hpp"

namespace gridloom::device {

/// The launches of copies find this overload, and are counted on their way to the dialect's.
static void launch_kernel(void (*kernel)(kernels::gpu::Launch), const Grid& grid, Stream stream,
                          const kernels::gpu::Launch& work) {
  for (const kernels::gpu::Task& task : std::span(work.tasks, work.task_count)) {
    standin::copied_bytes += std::int64_t{task.into_array.bytes} * work.sweeps();
  }
  launch_kernel<kernels::gpu::Launch>(kernel, grid, stream, work);
}

}  // namespace gridloom::device

#include "kernels/gpu/kernel.cu"
