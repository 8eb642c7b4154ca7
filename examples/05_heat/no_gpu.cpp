// Takes the place of gpu.cu in a build without CUDA.
#include <stdexcept>

#include "kernels.hpp"

namespace heat {

constexpr const char* reason = "this program was built without CUDA";

void run_on_gpu(const Kernel&) { throw std::logic_error(reason); }
std::string select_gpu(int) { return reason; }

}  // namespace heat
