// One rank runs out of something. All ranks get an error or all fall back, and later work succeeds.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "faults/exhaustion.hpp"
#include "faults/limit.hpp"
#include "support/integer.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

/// Short, so that a rank which fails alone does not stall the suite.
constexpr ContextOptions impatient{.timeout = 20};

void exchange_slabs(const Context& context, const Extents& extents = {48, 45, 16},
                    const Storage& storage = {.in_place = true}) {
  const Slabs slabs(context, extents);
  Trial::transpose(context, slabs.across(0), slabs.across(1), storage).exercise(1);
}

/// The limit on descriptors that leaves this process `spare` more.
rlim_t leaving(int spare) {
  int number = 0;
  while (fcntl(number, F_GETFD) != -1 || spare-- > 0) ++number;
  return number;
}

TEST_ON(at_least(3), Scarcity, OfMemoryForArraysAndPlans) {
  const Context context = team.context(impatient);
  const Slabs slabs(context, {96, 90, 16});
  const Layout from = slabs.across(0, {.halo = {2, 2, 2}});
  const Layout to = slabs.across(1);
  Field field(context, from.size() * 8, Kind::array);
  despite_each_shortage(team, [&] { return Array<double>(context, 16 * from.size()); });
  despite_each_shortage(team, [&] {
    return Halo<double>(context, from,
                        {.periodic = {true, true, true}, .workspace = Workspace(context)});
  });
  auto plan = despite_each_shortage(team, [&] {
    return Transpose<double>(context, from, to, {.workspace = Workspace(context)});
  });

  paint_owned(field.model(), from, {});
  field.upload();
  plan.run(field.doubles(), field.doubles());
  context.synchronize();
  paint_owned(field.model(), to, {});
  EXPECT_TRUE(field.matches_model());
}

// A context that cannot share its first memory falls back to the network route.
TEST_ON(at_least(3), Scarcity, OfMemoryForAContext) {
  for (int request = 1, unused = 0; unused == 0; ++request) {
    SCOPED_TRACE(request);
    std::optional<Context> context;
    scarcity.requests_left = team.rank() == 1 ? request : 0;
    const auto refused =
        raises(out_of_memory, {"rank 1"}, [&] { context = team.context(impatient); });
    unused = std::exchange(scarcity.requests_left, 0);
    MPI_Bcast(&unused, 1, MPI_INT, 1, team.comm());
    if (team.all(context.has_value())) {
      exchange_slabs(*context);
    } else {
      EXPECT_TRUE(refused);
    }
  }
}

// Passing this limit would end the process with a signal.
TEST_ON(at_least(3), Scarcity, OfFileSize) {
  const Context context = team.context(impatient);
  const Limit limit(team, RLIMIT_FSIZE, 4 * mib);
  const std::optional<Error> error = error_of([&] { Array<double>(context, mib); });
  // A real GPU's memory is no file.
  EXPECT_TRUE(team.all(error.has_value()) || (on_device() && team.all(!error)));
  exchange_slabs(context);
}

TEST_ON(at_least(3), Scarcity, OfDescriptors) {
  constexpr int enough = 6;
  const Context earlier = team.context(impatient);
  for (int spare = 0; spare <= enough; ++spare) {
    SCOPED_TRACE(spare);
    for (const bool is_new : {false, true}) {
      const Limit limit(team, RLIMIT_NOFILE, leaving(spare));
      const auto refused = raises(ErrorKind::system, {"rank 1"}, [&] {
        exchange_slabs(is_new ? team.context(impatient) : earlier);
      });
      const bool all_refused = team.all(refused);
      const bool all_worked = team.all(std::string(refused.message()) == "no error was raised");
      EXPECT_TRUE(spare == 0 ? all_refused : all_worked || (all_refused && spare < enough))
          << refused.message();
    }
  }
}

TEST_ON(at_least(3), Scarcity, OfPermissionToShareMemory) {
  const Context earlier = team.context(impatient);
  scarcity.is_isolated = team.rank() == 1;
  EXPECT_TRUE(
      raises(ErrorKind::system, {"rank 1", "denied"}, [&] { Array<double>(earlier, mib); }));
  const Context later = team.context(impatient);
  EXPECT_EQ(later.options().ranks_per_node, 1);
  exchange_slabs(later);
  scarcity.is_isolated = false;
  exchange_slabs(earlier);
}

/// The peers that this rank reaches directly in an exchange between all ranks.
int direct_peers(const Context& context) {
  const Slabs slabs(context, {48, 45, 16});
  Trial trial = Trial::transpose(context, slabs.across(0), slabs.across(1));
  trial.exercise(1);
  return trial.plan().info().direct_peers;
}

TEST_ON(4, Scarcity, OfPermissionOnOneNodeSparesTheOthers) {
  scarcity.is_isolated = team.rank() == 2;
  const Context context = team.context({.ranks_per_node = 2});
  EXPECT_EQ(direct_peers(context), team.rank() < 2 ? 1 : 0);
  scarcity.is_isolated = false;
}

TEST_ON(4, Scarcity, OfSightOfPeersGpusSplitsOneNodeBeforeTheTransportIsChosen) {
  if (std::getenv("GRIDLOOM_STANDIN_UNMAPPABLE") == nullptr) {
    GTEST_SKIP() << "needs GRIDLOOM_STANDIN_UNMAPPABLE=1";
  }
  const Context halves = team.context({.transport = Transport::mpi, .ranks_per_node = 2});
  EXPECT_EQ(direct_peers(halves), team.rank() < 2 ? 0 : 1);
  const Context whole = team.context();
  direct_peers(whole);
  EXPECT_EQ(whole.options().transport, team.context({.ranks_per_node = 1}).options().transport);
}

// Run by small_shm.sh.
TEST_ON(all_ranks, SmallShm, DISABLED_HoldsNoArray) {
  struct statvfs shm {};
  statvfs("/dev/shm", &shm);
  EXPECT_EQ(shm.f_blocks * shm.f_frsize, 64U * mib);
  const Context context = team.context();
  const Array<std::byte> ballast(context, 40 * mib);
  exchange_slabs(context);
  EXPECT_EQ(context.options().ranks_per_node, 0);
}

/// Collective. The memory that the ranks have resident, with shared pages counted once.
double resident_bytes(const Team& team) {
  team.barrier();
  std::ifstream rollup("/proc/self/smaps_rollup");
  for (std::string word; rollup >> word && word != "Pss:";) {
  }
  double kibibytes = 0;
  rollup >> kibibytes;
  MPI_Allreduce(MPI_IN_PLACE, &kibibytes, 1, MPI_DOUBLE, MPI_SUM, team.comm());
  return 1024 * kibibytes;
}

TEST_ON(all_ranks, Slow, MemoryGrowsInProportion) {
  const auto footprint = [&](const Extents& extents) {
    Context context = team.context();
    const double before = resident_bytes(team);
    const Pencils pencils(context, extents);
    const Layout x = pencils.along(0, {.halo = {1, 1, 1}});
    const Layout z = pencils.along(2, {.order = {2, 0, 1}});
    Array<double> u(context, std::max(x.size(), z.size()));
    Halo<double> halo(context, x, {.periodic = {true, true, true}});
    Transpose<double> transpose(context, x, z);
    halo.run(u);
    transpose.run(u, u);
    context.synchronize();
    const double bytes = resident_bytes(team) - before;
    context.close();
    return bytes;
  };
  footprint({32, 32, 32});  // Whatever MPI allocates once.
  const double usual = footprint({128, 128, 256});
  const double tenfold = footprint({256, 256, 640});
  if (team.rank() == 0)
    std::printf("%.0f MiB, and %.0f MiB at ten times the cells\n", usual / mib, tenfold / mib);
  EXPECT_GT(tenfold, 5 * usual);
  EXPECT_LT(tenfold, 10.5 * usual);
  // The array, a workspace as large, and little else.
  EXPECT_LT(tenfold, 2.3 * 256 * 256 * 640 * sizeof(double));
}

}  // namespace
}  // namespace gridloom::testing
