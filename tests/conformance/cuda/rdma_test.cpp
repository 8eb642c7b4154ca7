// Only a real GPU can show these.
#include <cuda.h>

#include "device/cuda/driver.hpp"
#include "device/flush.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

TEST_ON(all_ranks, Arrays, AreOpenToNetworkAdapters) {
  if (!on_device() || on_nvshmem()) GTEST_SKIP() << "needs the library's own heap on a GPU";
  const device::Driver& driver = device::driver();
  int is_supported = 0;
  driver.attribute(&is_supported, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED,
                   device::current());
  if (!team.all(is_supported != 0)) GTEST_SKIP() << "this GPU has no RDMA into mapped memory";

  Array<double> array(team.context({.transport = Transport::mpi}), 1000);
  CUmemGenericAllocationHandle handle = 0;
  CUmemAllocationProp memory{};
  EXPECT_EQ(GRIDLOOM_SYMBOL(driver.library, cuMemRetainAllocationHandle)(&handle, array.data()),
            CUDA_SUCCESS);
  GRIDLOOM_SYMBOL(driver.library, cuMemGetAllocationPropertiesFromHandle)(&memory, handle);
  driver.release(handle);
  EXPECT_EQ(memory.allocFlags.gpuDirectRDMACapable, 1);
}

// Freeing and launching can block inside the driver until the stream moves, which needs the flush.
TEST_ON(1, Streams, TheDriversFlushRunsWhileTheProgramIsBlocked) {
  if (!team.all(on_device())) GTEST_SKIP() << needs_device;
  const OwnStream stream;
  device::flush_network_writes(stream);
  device::Buffer memory = device::allocate(1 << 20);
  gpu::delay(stream, 0.2);
  device::flush_network_writes(stream);
  memory.reset();
  EXPECT_TRUE(device::is_idle(stream));

  gpu::delay(stream, 0.2);
  for (int launch = 0; launch < 10'000; ++launch) {
    gpu::delay(stream, 0);
    if (launch % 100 == 0) device::flush_network_writes(stream);
  }
  device::synchronize(stream);
}

}  // namespace
}  // namespace gridloom::testing
