#include "transport/mpi/gpu_support.hpp"

#include <cstdlib>

namespace gridloom::transport::mpi {

bool is_gpu_aware(bool is_amd, std::string_view library_version, const Lookup& find) {
  // Cray's MPICH refuses to start with this variable unless its GPU library is linked.
  if (library_version.find("CRAY MPICH") != std::string_view::npos) {
    const char* enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled != nullptr && std::string_view(enabled) == "1";
  }

  // MPICH's general query goes first, because in 3.4 the one for CUDA aborts. It knows HIP from
  // 4.0, which also brought the query for HIP; before that, asking is an error.
  if (void* query = find("MPIX_GPU_query_support")) {
    if (is_amd && find("MPIX_Query_hip_support") == nullptr) return false;
    constexpr int cuda = 0;
    constexpr int hip = 2;
    int is_supported = 0;
    const int code =
        reinterpret_cast<int (*)(int, int*)>(query)(is_amd ? hip : cuda, &is_supported);
    return code == 0 && is_supported != 0;
  }

  const auto says_yes = [&](const char* name) {
    void* query = find(name);
    return query != nullptr && reinterpret_cast<int (*)()>(query)() != 0;
  };
  return is_amd ? says_yes("MPIX_Query_rocm_support") || says_yes("MPIX_Query_hip_support")
                : says_yes("MPIX_Query_cuda_support");
}

}  // namespace gridloom::transport::mpi
