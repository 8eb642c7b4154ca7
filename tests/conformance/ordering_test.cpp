// Calls that use the cells of a started call, and those that only share its array.
#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include <gridloom/front_end.hpp>

#include "faults/scarcity.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

const Extents array_extents{12, 10, 14};

/// Arrays on three pencils, whose cells hold their own numbers.
struct Pipeline {
  explicit Pipeline(const Team& ranks) : team(ranks), context(team.context()) {}

  /// Of a periodic array.
  [[nodiscard]] double value(const Extents& cell) const {
    double number = step;
    for (int a = 0; a < 3; ++a)
      number = 100 * number + (cell[a] + array_extents[a]) % array_extents[a];
    return number;
  }

  /// Gives `u` new values, and holds up a rank that changes from step to step.
  void begin_step() {
    ++step;
    std::vector<double> values(x.size());
    for_each_cell(x.box(), [&](const Extents& g) { values[x.index(g)] = value(g); });
    u.copy_from(values);
    team.barrier();
    if (team.rank() != step % team.size()) return;
    on_device() ? gpu::delay(early, 0.02) : sleep_for(0.02);
  }

  [[nodiscard]] int wrong_cells(const Array<double>& array, const Layout& layout,
                                std::int64_t ghosts = 0) const {
    std::vector<double> values(array.size());
    array.copy_to(values, late);
    Box box = layout.box();
    for (int a = 0; a < 3; ++a) {
      box.lo[a] -= ghosts;
      box.hi[a] += ghosts;
    }
    int wrong = 0;
    for_each_cell(box, [&](const Extents& g) { wrong += values[layout.index(g)] != value(g); });
    return wrong;
  }

  /// Of `v`, through a copy that the library knows nothing of.
  [[nodiscard]] int wrong_cells_in_own_copy() {
    if (on_device()) {
      device::copy(copy.data(), v.data(), v.size() * 8, late);
    } else {
      std::ranges::copy(v, copy.begin());
    }
    return wrong_cells(copy, y);
  }

  /// Makes `later` between the start and the finish of a transpose from `u` to `v`, and in another
  /// stream.
  void during_a_transpose(const std::function<void()>& later) {
    for (int round = 0; round < 2; ++round) {
      begin_step();
      x_to_y.start(u, v, early);
      later();
      x_to_y.finish(late);
      EXPECT_EQ(wrong_cells(v, y), 0);
    }
  }

  [[nodiscard]] static device::OwnedStream make_stream() {
    return on_device() ? device::make_stream() : nullptr;
  }

  const Team& team;
  Context context;
  OwnStream early{make_stream()};
  OwnStream late{make_stream()};
  Pencils pencils{context, array_extents};
  Layout x = pencils.along(0);
  Layout y = pencils.along(1, {.halo = {1, 1, 1}});
  Layout z = pencils.along(2, {.order = {2, 0, 1}});
  Array<double> u{context, x};
  Array<double> v{context, y};
  Array<double> copy{context, y};
  Array<double> w{context, z};
  Transpose<double> x_to_y{context, x, y};
  int step = 0;
};

TEST_ON(all_ranks, Overlap, AReaderFollowsAStartedTranspose) {
  Pipeline p(team);
  Transpose<double> y_to_z(p.context, p.y, p.z);
  Transpose<double> foreign(team.context(), p.y, p.z);
  for (Transpose<double>* plan : {&y_to_z, &foreign}) {
    p.during_a_transpose([&] {
      plan->run(p.v, p.w, p.late);
      EXPECT_EQ(p.wrong_cells(p.w, p.z), 0);
    });
  }
  Halo<double> ghosts(p.context, p.y, {.periodic = {true, true, true}});
  p.during_a_transpose([&] {
    ghosts.start(p.v, p.late);
    ghosts.finish();
    EXPECT_EQ(p.wrong_cells(p.v, p.y, 1), 0);
  });
  p.during_a_transpose([&] { EXPECT_EQ(p.wrong_cells(p.v, p.y), 0); });
}

TEST_ON(all_ranks, Overlap, AWriterFollowsAStartedTranspose) {
  Pipeline p(team);
  Transpose<double> z_to_x(p.context, p.z, p.x);
  p.during_a_transpose([&] { z_to_x.run(p.w, p.u, p.late); });
  p.during_a_transpose([&] { p.u.copy_from(std::vector<double>(p.x.size()), p.late); });
}

TEST_ON(all_ranks, Overlap, OnlySomeRanksUseTheStartedCallsArray) {
  Pipeline p(team);
  Transpose<double> z_to_x(p.context, p.z, p.x);
  Array<double> other(p.context, p.x);
  p.during_a_transpose([&] { z_to_x.run(p.w, team.rank() % 2 == 0 ? p.u : other, p.late); });
}

TEST_ON(all_ranks, Overlap, APutFollowsAStartedTranspose) {
  Pipeline p(team);
  Window<double> window(p.context, p.copy);
  p.during_a_transpose([&] {
    window.put(team.rank(), 0, p.v, p.late);
    EXPECT_EQ(p.wrong_cells(p.copy, p.y), 0);
  });
}

TEST_ON(all_ranks, Overlap, AFrontEndsOwnCopyFollowsAStartedTranspose) {
  Pipeline p(team);
  p.during_a_transpose([&] {
    detail::await_started(p.context, p.late);
    EXPECT_EQ(p.wrong_cells_in_own_copy(), 0);
  });
}

TEST_ON(all_ranks, Overlap, ABarrierFollowsAStartedTransposeIntoItsWindow) {
  Pipeline p(team);
  Window<double> window(p.context, p.v);
  if (!team.all(window.peer(0) != nullptr)) GTEST_SKIP() << "needs all ranks on one node";
  p.during_a_transpose([&] {
    window.barrier(p.late);
    EXPECT_EQ(p.wrong_cells_in_own_copy(), 0);
  });
}

TEST_ON(all_ranks, Overlap, StartedHalosThatSpanGhostsFillTheCorners) {
  Pipeline p(team);
  std::vector<Halo<double>> halos;
  halos.reserve(3);
  for (const int axis : {0, 1, 2}) {
    halos.push_back(
        {p.context, p.y, {.periodic = {true, true, true}, .axes = {axis}, .span_ghosts = true}});
  }
  p.during_a_transpose([&] {
    for (Halo<double>& halo : halos) halo.start(p.v, p.late);
    for (const int axis : {2, 0, 1}) halos[axis].finish();
    EXPECT_EQ(p.wrong_cells(p.v, p.y, 1), 0);
  });
}

// Rank 0 gets through all of these before any other rank has started the first.
TEST_ON(at_least(2), Overlap, CallsOnOtherCellsOfOneArrayDoNotWait) {
  const Context context = team.context();
  const bool is_mapped = context.options().ranks_per_node == 0 && !on_nvshmem();
  if (context.options().sync != Sync::signal || (on_device() && !is_mapped)) {
    GTEST_SKIP() << "here every call waits for the peers of earlier calls";
  }
  const Layout slabs = Slabs(context, {6, 4 * team.size()}).across(1, {.halo = {1, 1}});
  const Layout turned = slabs.with({.order = {1, 0}});
  Array<double> u(context, slabs);
  Array<double> v(context, turned);
  Halo<double> across(context, slabs, {.periodic = {true, true}, .axes = {1}});
  Halo<double> along(context, slabs, {.periodic = {true, true}, .axes = {0}});
  Transpose<double> turn(context, slabs, turned);
  Window<double> window(context, v);
  const OwnStream stream(Pipeline::make_stream());
  u.copy_from(std::vector(slabs.size(), 1.0));

  if (team.rank() != 0) team.barrier();
  across.start(u, stream);
  along.run(u, stream);
  turn.run(u, v, stream);
  window.put(team.rank(), 0, std::span(u).subspan(slabs.origin(), 6), stream);
  std::vector<double> found(v.size());
  v.copy_to(found, stream);
  if (team.rank() == 0) team.barrier();
  across.finish();
  context.synchronize(stream);
  EXPECT_EQ(found, std::vector(v.size(), 1.0));
}

TEST_ON(all_ranks, Overlap, AStartedCallKeepsItsArrays) {
  Pipeline p(team);
  p.begin_step();
  {
    // Nothing else holds its context.
    Array<double> doomed(team.context(), p.x);
    std::vector<double> values(p.x.size());
    p.u.copy_to(values);
    doomed.copy_from(values);
    if (!on_device() && team.rank() == 0) sleep_for(0.02);
    p.x_to_y.start(std::span(doomed), p.v, p.early);
  }
  p.x_to_y.finish(p.late);
  EXPECT_EQ(p.wrong_cells(p.v, p.y), 0);

  // Had the output been released, the next array would take its place.
  std::optional<Array<double>> output(std::in_place, p.context, p.y);
  const double* const place = output->data();
  p.x_to_y.start(p.u, *output);
  output.reset();
  const Array<double> next(p.context, p.y);
  EXPECT_NE(next.data(), place);
  p.x_to_y.finish();
  p.context.synchronize();
  // Only the host's heap is sure to use a free place again.
  EXPECT_TRUE(on_device() || Array<double>(p.context, p.y).data() == place);
}

TEST_ON(all_ranks, Overlap, OrderingAllocatesNothing) {
  if (on_device()) GTEST_SKIP() << "the GPU's runtime allocates as it likes";
  Pipeline p(team);
  if (p.context.options().transport != Transport::mpi) GTEST_SKIP() << "so does this transport";
  Transpose<double> y_to_z(p.context, p.y, p.z);
  p.begin_step();
  const auto calls = [&] {
    p.x_to_y.start(p.u, p.v);
    y_to_z.start(p.v, p.w);
    y_to_z.finish();
    p.x_to_y.finish();
  };
  // The thread's list of active calls has grown once both have had to wait.
  for (int round = 0; round < 2; ++round) {
    if (team.rank() % 2 == round) sleep_for(0.02);
    calls();
  }
  const long before = scarcity.allocations;
  calls();
  EXPECT_EQ(scarcity.allocations, before);
  team.barrier();  // A rank that left would send a notice, and reading that allocates.
  EXPECT_EQ(p.wrong_cells(p.w, p.z), 0);
}

}  // namespace
}  // namespace gridloom::testing
