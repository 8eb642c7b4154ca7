// Each MPI library, as the set of queries that it exports.
#include <gtest/gtest.h>

#include <map>
#include <string>

#include "support/variable.hpp"
#include "transport/mpi/gpu_support.hpp"

namespace gridloom::transport::mpi {
namespace {

using Library = std::map<std::string, void*>;

constexpr bool nvidia = false;
constexpr bool amd = true;

bool asks(bool is_amd, const Library& library, const char* version = "") {
  return is_gpu_aware(is_amd, version, [&](const char* name) {
    return library.contains(name) ? library.at(name) : nullptr;
  });
}

int yes() { return 1; }
int no() { return 0; }

int aborts() {
  ADD_FAILURE() << "this query ends the program";
  return 0;
}

/// MPICH's general query, in a version that knows the types up to `Last`, built for `Built`.
template <int Last, int Built>
int query_support(int type, int* is_supported) {
  *is_supported = type == Built ? 1 : 0;
  return type > Last ? aborts() : 0;
}

template <class Function>
void* symbol(Function* function) {
  return reinterpret_cast<void*>(function);
}

TEST(MpiGpuSupport, OpenMpi) {
  const Library cuda{{"MPIX_Query_cuda_support", symbol(yes)},
                     {"MPIX_Query_rocm_support", symbol(no)}};
  EXPECT_TRUE(asks(nvidia, cuda));
  EXPECT_FALSE(asks(amd, cuda));
  EXPECT_TRUE(asks(amd, {{"MPIX_Query_rocm_support", symbol(yes)}}));
  EXPECT_FALSE(asks(nvidia, {}));
}

TEST(MpiGpuSupport, Mpich3) {
  const Library cuda{{"MPIX_GPU_query_support", symbol(query_support<1, 0>)},
                     {"MPIX_Query_cuda_support", symbol(aborts)}};
  EXPECT_TRUE(asks(nvidia, cuda));
  EXPECT_FALSE(asks(amd, cuda));
}

TEST(MpiGpuSupport, Mpich4) {
  const Library hip{{"MPIX_GPU_query_support", symbol(query_support<2, 2>)},
                    {"MPIX_Query_cuda_support", symbol(no)},
                    {"MPIX_Query_hip_support", symbol(yes)}};
  EXPECT_TRUE(asks(amd, hip));
  EXPECT_FALSE(asks(nvidia, hip));
  EXPECT_TRUE(asks(amd, {{"MPIX_Query_hip_support", symbol(yes)}}));
}

TEST(MpiGpuSupport, CrayMpich) {
  const char* version = "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)";
  const testing::Variable off("MPICH_GPU_SUPPORT_ENABLED", "0");
  EXPECT_FALSE(asks(amd, {}, version));
  const testing::Variable on("MPICH_GPU_SUPPORT_ENABLED", "1");
  EXPECT_TRUE(asks(amd, {}, version));
  EXPECT_FALSE(asks(amd, {}, "MPICH Version: 4.0.2"));
}

}  // namespace
}  // namespace gridloom::transport::mpi
