#include "bench/copy_limit.hpp"

#include <cstring>
#include <memory>

#include "kernels/gpu/gpu_copy.hpp"
#include "kernels/host/host_copy.hpp"

namespace gridloom::cli {
namespace {

using Step = Contender::Step;

kernels::Shape shape_of(const PlainCopy& plain) {
  return {.extents = {plain.bytes}, .from = {0, {1}}, .to = {0, {1}}, .element_bytes = 1};
}

Step by_memcpy(const PlainCopy& plain, Backend&) {
  return [plain] { std::memcpy(plain.to, plain.from, static_cast<std::size_t>(plain.bytes)); };
}

template <kernels::Stores stores>
Step by_host_kernel(const PlainCopy& plain, Backend& backend) {
  const auto kernel = std::make_shared<kernels::HostCopy>(shape_of(plain), stores);
  return [=, pool = &backend.threads()] { kernel->run(plain.from, plain.to, pool); };
}

Step by_gpu_runtime(const PlainCopy& plain, Backend& backend) {
  return
      [=, stream = backend.stream()] { device::copy(plain.to, plain.from, plain.bytes, stream); };
}

Step by_gpu_kernel(const PlainCopy& plain, Backend& backend) {
  const auto kernel = std::make_shared<kernels::GpuCopy>(std::vector{shape_of(plain)});
  return [=, stream = backend.stream()] { kernel->run(plain.from, plain.to, stream); };
}

}  // namespace

std::vector<Contender> copy_limits(Backend& backend, const std::vector<PlainCopy>& cycle) {
  const auto limit = [&](const char* name, Step (*make_step)(const PlainCopy&, Backend&)) {
    Contender contender{name, Role::copy_limit};
    for (const PlainCopy& plain : cycle) {
      if (plain.bytes > 0) contender.steps.push_back(make_step(plain, backend));
    }
    return contender;
  };
  if (backend.on_device()) {
    return {limit("runtime copy", by_gpu_runtime), limit("copy kernel", by_gpu_kernel)};
  }
  return {limit("memcpy", by_memcpy),
          limit("cached stores", by_host_kernel<kernels::Stores::cached>),
          limit("streaming stores", by_host_kernel<kernels::Stores::streaming>)};
}

}  // namespace gridloom::cli
