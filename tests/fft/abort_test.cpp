#include <complex>

#include <gridloom/fft.hpp>

#include "faults/culprit.hpp"
#include "faults/nccl.hpp"

namespace gridloom::testing {
namespace {

// The first exchange crosses the network, and the second stays within each node. Rank 1's own
// messages arrive, but half of its spectrum comes from rank 0, whose messages do not.
TEST_ON(4, Nccl, WhatAnAbortCutShortReachesNoPeerAsGood) {
  if (!on_stand_in_nccl()) GTEST_SKIP() << needs_stand_in_nccl;
  using Complex = std::complex<double>;
  const Context context = team.context({.ranks_per_node = 2, .timeout = short_timeout()});
  const Layout field = Pencils(context, {8, 8, 8}, {.ranks = {2, 2}}).along(0);
  Fft<Complex> fft(context, field);
  Array<Complex> values(context, field);
  Array<Complex> modes(context, fft.spectrum());
  fft.forward(values, modes);
  context.synchronize();
  team.barrier();
  if (team.rank() == 0) cut_nccl_links();
  EXPECT_TRUE(error_of([&] {
    fft.forward(values, modes);
    context.synchronize();
  }));
  settle(team);
}

}  // namespace
}  // namespace gridloom::testing
