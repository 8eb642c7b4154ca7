// What a fused step stores for a network peer is what the transport sends.
#include "fft/fft_trial.hpp"
#include "standin/copies.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

/// How often a forward call's copying kernels move each cell that leaves the rank.
std::int64_t copies_of_each_cell(const Team& team, ContextOptions settings, int fields) {
  settings.ranks_per_node = 1;
  const Context context = team.context(settings);
  const std::int64_t ranks = team.size();
  FftTrial trial(context, Slabs(context, {2 * ranks, 4 * ranks, 6 * ranks}).across(2),
                 complex_double, {.whole_axis = 2, .fields = fields}, {.fields = fields});
  trial.prepare(true);
  const std::int64_t before = standin::copied_bytes;
  trial.run();
  const std::int64_t copied = standin::copied_bytes - before;
  trial.check();
  // That leaves out the few bytes of a handshake.
  return copied / (fields * (ranks - 1) * 2 * ranks * 4 * 6 * 16);
}

TEST_ON(at_least(2), Ffts, PackNothingForNetworkPeers) {
  if (!on_device() || !gpu::is_stand_in()) GTEST_SKIP() << "needs the stand-in GPU";
  const Transport transport = configuration().transport;
  if (transport == Transport::ucx) GTEST_SKIP() << "UCX cannot read the stand-in's memory";
  for (const int fields : {1, 3}) {
    for (const std::int64_t chunk_bytes : {256, 1 << 20}) {
      ContextOptions settings{
          .transport = transport == Transport::automatic ? Transport::mpi : transport,
          .chunk_bytes = chunk_bytes,
          .mpi_buffers = MpiBuffers::device};
      EXPECT_EQ(copies_of_each_cell(team, settings, fields), 1) << "only to unpack it";
      if (settings.transport != Transport::mpi) continue;
      settings.mpi_buffers = MpiBuffers::pinned;
      EXPECT_EQ(copies_of_each_cell(team, settings, fields), 2);
    }
  }
}

// Blocks differ in size, and a call may have fewer fields than there is room for.
TEST_ON(at_least(2), Ffts, ReuseTheirSendSlotsBesideALatePeer) {
  ContextOptions settings{.ranks_per_node = 1};
  if (gpu::is_stand_in()) settings.mpi_buffers = MpiBuffers::device;  // A real MPI may not read it.
  for (const std::int64_t chunk_bytes : {64, 1024}) {
    settings.chunk_bytes = chunk_bytes;
    const Context context = team.context(settings);
    FftTrial trial(context, Slabs(context, {9, 11, 8 * team.size() + 1}).across(2), real_double,
                   {.fields = 2}, {.fields = 3});
    for (int call = 0; call < 2; ++call) {
      trial.prepare(call == 0);
      if (team.rank() == call) sleep_for(0.02);
      trial.run();
      trial.check();
    }
  }
}

// Only ranks 0 and 1 share a large block, to whose size all others would be padded.
TEST_ON(at_least(4), Ffts, AreStagedWhereMessagesWouldBeMostlyPadding) {
  const Context context = team.context({.ranks_per_node = 1, .chunk_bytes = 1 << 16});
  const std::int64_t size = 47 + team.size();
  const auto widest_on = [&](int wide) {
    std::vector<std::int64_t> cuts{0};
    for (int r = 0; r < team.size(); ++r) cuts.push_back(cuts.back() + (r == wide ? 48 : 1));
    return cuts;
  };
  const Pencils pencils(context, {size, size});
  for (const int fields : {1, 4}) {
    FftTrial trial(context, pencils.cut(0, {{}, widest_on(0)}), complex_double,
                   {.spectrum = pencils.cut(1, {widest_on(1), {}}), .fields = fields},
                   {.fields = std::min(fields, 3)});
    EXPECT_EQ(trial.describe().find("staged") != std::string::npos, fields > 1) << trial.describe();
    trial.exercise();
  }
}

}  // namespace
}  // namespace gridloom::testing
