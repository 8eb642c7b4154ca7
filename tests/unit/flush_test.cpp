// One test for each row of the flush table, in which the first row that matches wins.
#include "device/flush.hpp"

#include <gtest/gtest.h>

#include <string_view>

namespace gridloom::device {
namespace {

using enum FlushDecision::Method;

Properties nvidia(int capability, int write_ordering, bool chip_to_chip = false) {
  Properties gpu;
  gpu.capability = capability;
  gpu.write_ordering = write_ordering;
  gpu.chip_to_chip = chip_to_chip;
  return gpu;
}

Properties amd(bool direct_managed_access) {
  Properties gpu;
  gpu.is_amd = true;
  gpu.direct_managed_access = direct_managed_access;
  return gpu;
}

const Properties ampere = nvidia(80, 100);
const Properties hopper = nvidia(90, 100);
constexpr Path no_rdma{.may_be_rdma = false, .adapter_forces_flush = true};
constexpr Path data_direct{.adapter_forces_flush = true};

void expect(FlushDecision::Method method, std::string_view word, const Properties& gpu,
            const Path& path = {}, Flush setting = Flush::automatic) {
  const FlushDecision decision = decide_flush(setting, gpu, path);
  EXPECT_EQ(decision.method, method) << decision.reason;
  EXPECT_NE(std::string_view(decision.reason).find(word), std::string_view::npos)
      << decision.reason;
}

TEST(Flush, AlwaysOverridesAllElse) {
  expect(driver_call, "always", hopper, {.may_be_rdma = false}, Flush::always);
  expect(read_back, "always", amd(true), {}, Flush::always);
}

TEST(Flush, NeverOverridesAllElse) { expect(none, "never", ampere, data_direct, Flush::never); }

TEST(Flush, NoneWithoutRdma) {
  expect(none, "RDMA", ampere, no_rdma);
  expect(none, "RDMA", amd(false), no_rdma);
}

TEST(Flush, AnAdapterForcesAReadBack) {
  expect(read_back, "adapter", hopper, data_direct);
  expect(read_back, "adapter", amd(true), data_direct);
}

TEST(Flush, NoneOnAmdWithDirectManagedAccess) { expect(none, "managed", amd(true)); }

TEST(Flush, OtherAmdGpusReadBack) { expect(read_back, "AMD", amd(false)); }

TEST(Flush, NvidiaBeforeHopperCallsTheDriver) { expect(driver_call, "9.0", nvidia(89, 200)); }

TEST(Flush, AChipToChipLinkReadsBack) { expect(read_back, "chip-to-chip", nvidia(90, 200, true)); }

TEST(Flush, UnorderedOrUnknownWritesCallTheDriver) {
  expect(driver_call, "ordered", nvidia(90, 0));
  expect(driver_call, "ordered", nvidia(100, 99));
}

TEST(Flush, NoneOnOtherNvidiaGpus) {
  expect(none, "orders", hopper);
  expect(none, "orders", nvidia(100, 200));
}

}  // namespace
}  // namespace gridloom::device
