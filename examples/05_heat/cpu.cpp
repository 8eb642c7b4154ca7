#include "kernels.hpp"

namespace heat {

void run_on_cpu(const Kernel& kernel) {
  const auto loop = [](const auto body) {
    for (Index k = 0; k < body.count.k; ++k) {
      for (Index j = 0; j < body.count.j; ++j) {
        for (Index i = 0; i < body.count.i; ++i) body(i, j, k);
      }
    }
  };
  std::visit(loop, kernel);
}

}  // namespace heat
