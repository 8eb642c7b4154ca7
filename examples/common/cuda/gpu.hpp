#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>
#include <variant>

#include "common/kernel.hpp"

namespace example {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

template <class Body>
__global__ void for_each_index(Body body) {
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index row = thread / body.count.i;
  const Index k = row / body.count.j;
  if (k < body.count.k) body(thread % body.count.i, row % body.count.j, k);
}

template <class Body>
void launch(const Body& body) {
  constexpr unsigned block = 128;
  const Index threads = body.count.i * body.count.j * body.count.k;
  if (threads == 0) return;
  for_each_index<<<static_cast<unsigned>((threads + block - 1) / block), block>>>(body);
  check(cudaGetLastError());
}

/// CUDA would load a kernel at its first launch, and could then wait for an exchange in flight.
template <class... Bodies>
void load(const std::variant<Bodies...>&) {
  cudaFuncAttributes attributes;
  (check(cudaFuncGetAttributes(&attributes, for_each_index<Bodies>)), ...);
}

template <class Kernel>
std::string Gpu<Kernel>::select(int rank_in_node) {
  int gpus = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&gpus); status != cudaSuccess) {
    return cudaGetErrorString(status);
  }
  check(cudaSetDevice(rank_in_node % gpus));
  load(Kernel{});
  return {};
}

template <class Kernel>
void Gpu<Kernel>::run(const Kernel& kernel) {
  std::visit([](const auto& body) { launch(body); }, kernel);
}

}  // namespace example
