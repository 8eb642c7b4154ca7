// Runs an example's kernels in the emulated GPU's default stream, behind the host's back.
#pragma once

#include <variant>

#include "common/kernel.hpp"
#include "standin/streams.hpp"

namespace example {

template <class Kernel>
std::string Gpu<Kernel>::select(int /*rank_in_node*/) {
  return {};
}

template <class Kernel>
void Gpu<Kernel>::run(const Kernel& kernel) {
  gridloom::standin::enqueue(
      {}, [=] { std::visit([](const auto& body) { run_on_cpu(body); }, kernel); });
}

}  // namespace example
