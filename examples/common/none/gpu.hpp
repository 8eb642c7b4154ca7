// Takes the place of cuda/gpu.hpp in a build without CUDA.
#pragma once

#include <stdexcept>

#include "common/kernel.hpp"

namespace example {

template <class Kernel>
std::string Gpu<Kernel>::select(int /*rank_in_node*/) {
  return "this program was built without CUDA";
}

template <class Kernel>
void Gpu<Kernel>::run(const Kernel& /*kernel*/) {
  throw std::logic_error(select(0));
}

}  // namespace example
