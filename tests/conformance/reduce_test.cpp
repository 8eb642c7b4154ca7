// Reductions, against exact arithmetic in 128-bit integers.
#include <bit>
#include <cmath>
#include <complex>
#include <vector>

#include <gridloom/reduce.hpp>

#include "faults/culprit.hpp"
#include "support/dice.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

std::uint64_t scrambled(const Extents& cell, std::uint64_t seed) {
  for (const std::int64_t index : cell)
    seed = (seed ^ seed >> 29U) * 0x9e3779b97f4a7c15U + index + 1;
  return (seed ^ seed >> 31U) * 0xbf58476d1ce4e5b9U;
}

/// A float's worth of bits, anywhere in a range of 94.
double whole_term(const Extents& cell, std::uint64_t seed) {
  const std::uint64_t bits = scrambled(cell, seed);
  return std::ldexp(static_cast<std::int64_t>(bits) >> 40U, static_cast<int>((bits >> 8U) % 71));
}

/// Its ghosts and padding would spoil any result.
template <class T, class Term>
Array<T> field_of(const Context& context, const Layout& layout, const Term& term) {
  std::vector<T> host(layout.size(), T(std::numeric_limits<float>::quiet_NaN()));
  for_each_cell(layout.box(), [&](const Extents& cell) { host[layout.index(cell)] = term(cell); });
  Array<T> field(context, layout);
  field.copy_from(host);
  return field;
}

template <class T>
std::vector<T> contents(const Array<T>& array, Stream stream = {}) {
  std::vector<T> host(array.size());
  array.copy_to(host, stream);
  return host;
}

/// The exact results on this rank, rounded once.
template <class Real>
std::vector<Real> expected_of(const Layout& layout, const Layout& result, ReduceOp op,
                              std::uint64_t seed) {
  std::vector<Real> expected(result.size());
  for_each_cell(result.box(), [&](const Extents& place) {
    Box terms{place, place};
    for (int a = 0; a < place.size(); ++a) {
      terms.hi[a] += result.extents()[a] == 1 ? layout.extents()[a] : 1;
    }
    auto total = static_cast<__int128_t>(op == ReduceOp::sum ? 0 : whole_term(place, seed));
    for_each_cell(terms, [&](const Extents& cell) {
      const auto term = static_cast<__int128_t>(whole_term(cell, seed));
      total = op == ReduceOp::sum   ? total + term
              : op == ReduceOp::min ? std::min(total, term)
                                    : std::max(total, term);
    });
    expected[result.index(place)] = static_cast<Real>(total);
  });
  return expected;
}

template <class Real>
void expect_exact(const Context& context, const Layout& layout, ReduceOp op,
                  const AxisList<int>& axes) {
  Reduce<Real> plan(context, layout, op, {axes});
  for (int a = 0; a < layout.axes(); ++a) {
    const bool is_reduced = axes.empty() || std::ranges::count(axes, a) > 0;
    EXPECT_EQ(plan.result().box().lo[a], is_reduced ? 0 : layout.box().lo[a]);
    EXPECT_EQ(plan.result().box().hi[a], is_reduced ? 1 : layout.box().hi[a]);
  }
  Array<Real> out(context, plan.result());
  for (const std::uint64_t seed : {1, 2}) {
    plan.run(field_of<Real>(context, layout, [&](auto& cell) { return whole_term(cell, seed); }),
             out);
    EXPECT_EQ(contents(out), expected_of<Real>(layout, plan.result(), op, seed));
  }
}

TEST_ON(all_ranks, Reductions, RandomLayoutsAndAxes) {
  const Context context = team.context();
  for (int seed = 0; seed < repeats(40); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Layout layout = dice.any_layout(context, dice.extents(), 2);
    AxisList<int> axes;
    for (int a = 0; a < layout.axes(); ++a) {
      if (dice.coin()) axes.push_back(a);
    }
    const auto op =
        dice.one_of(std::array{ReduceOp::sum, ReduceOp::sum, ReduceOp::min, ReduceOp::max});
    (dice.coin() ? expect_exact<double> : expect_exact<float>)(context, layout, op, axes);
  }
}

// The boxes of the two columns start at 17 places, so each rank hears from only some of those.
TEST_ON(18, Slow, SumsOverStaggeredBoxes) {
  const Context context = team.context();
  const int column = team.rank() % 2;
  const auto start = [&](int row) { return row == 0 || row == 9 ? 4 * row : 4 * row - 2 * column; };
  const Box box{{column, start(team.rank() / 2)}, {column + 1, start(team.rank() / 2 + 1)}};
  expect_exact<double>(context, Layout(context, {2, 36}, box), ReduceOp::sum, {1});
}

TEST_ON(all_ranks, Large, Sums) {
  const Context context = team.context();
  const Pencils pencils(context, {1031, 11, 13});
  expect_exact<double>(context, pencils.along(0), ReduceOp::sum, {});
  expect_exact<double>(context, pencils.along(0, {.halo = {1, 1, 1}}), ReduceOp::sum, {1, 2});
  expect_exact<float>(context, pencils.along(1, {.order = {2, 1, 0}}), ReduceOp::sum, {0, 1});
}

// Each term fills its bin, so a word without carries would overflow.
TEST_ON(1, Large, SumsCarry) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {2, 40000}).across(0, {.halo = {1, 0}});
  const double term = 0x1p25 - 1;
  const auto field = field_of<double>(context, layout, [&](auto&) { return term; });
  EXPECT_EQ(Reduce<double>(context, layout, ReduceOp::sum).value(field), 80000 * term);
  Array<double> out(context, 2);
  Reduce<double>(context, layout, ReduceOp::sum, {{1}}).run(field, out);
  EXPECT_EQ(contents(out), std::vector(2, 40000 * term));
}

// Large terms cancel, so the result shows just how the small ones were rounded.
TEST_ON(all_ranks, Reductions, RandomLayoutsGiveTheBitsOfOneRankOnTheHost) {
  using Complex = std::complex<double>;
  const auto term = [](Extents cell) {
    const double sign = std::exchange(cell[0], cell[0] / 2) % 2 == 0 ? 1 : -1;
    const double large = sign * std::ldexp(whole_term(cell, 1), 90);
    return cell[1] == 5 ? Complex(large, -large)
                        : Complex(whole_term(cell, 2), whole_term(cell, 3));
  };
  const auto sum_on = [&](const Context& context, const Layout& layout) {
    return Reduce<Complex>(context, layout, ReduceOp::sum)
        .value(field_of<Complex>(context, layout, term));
  };
  const Extents extents{14, 9, 11};
  const Context alone(MPI_COMM_SELF, {.transport = Transport::mpi});
  const Complex expected = sum_on(alone, Slabs(alone, extents).across(0));
  EXPECT_NE(expected.real(), 0);
  const Context context = team.context();
  for (int seed = 0; seed < repeats(10); ++seed) {
    EXPECT_EQ(sum_on(context, Dice(seed).any_layout(context, extents, 1)), expected);
  }
}

TEST_ON(all_ranks, Graphs, ReplayASum) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  const Layout layout = Pencils(context, {19, 23, 7}).along(0);
  Reduce<double> plan(context, layout, ReduceOp::sum, {{0, 1}});
  const auto transport = context.options().transport;
  if (!team.all(plan.info().network_peers == 0) && transport != Transport::nvshmem &&
      transport != Transport::nccl) {
    GTEST_SKIP() << "this transport needs the host";
  }
  Array<double> in(context, layout);
  Array<double> out(context, plan.result());
  const OwnStream stream;
  const auto launch = gpu::capture(stream, [&] { plan.run(in, out, stream); });
  for (const std::uint64_t seed : {1, 2, 3}) {
    in.copy_from(contents(
        field_of<double>(context, layout, [&](auto& cell) { return whole_term(cell, seed); })));
    launch(stream);
    EXPECT_EQ(contents(out, stream),
              expected_of<double>(layout, plan.result(), ReduceOp::sum, seed));
  }
}

TEST_ON(at_least(3), Refusals, ShortInputOfASum) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {12, 5}).across(0);
  Reduce<double> plan(context, layout, ReduceOp::sum);
  const Array<double> field(context, layout);
  const bool is_culprit = team.rank() == culprit;
  const auto call = [&] { return plan.value({field.data(), field.size() - (is_culprit ? 1 : 0)}); };
  EXPECT_TRUE(raises(is_culprit ? ErrorKind::invalid_argument : ErrorKind::peer_failed,
                     {"Reduce #1", culprit_name, is_culprit ? "too short" : ""}, call));
  EXPECT_TRUE(error_of(call));
  settle(team);
}

TEST_ON(at_least(2), Arguments, OfAReduction) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {12, 5}).across(0);
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"op"}, [&] {
    Reduce<double>(context, layout, team.rank() == 0 ? ReduceOp::min : ReduceOp::max);
  }));
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"axes = {2}"},
                     [&] { Reduce<double>(context, layout, ReduceOp::sum, {{2}}); }));
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"complex64 has no order"},
                     [&] { Reduce<std::complex<float>>(context, layout, ReduceOp::max); }));
}

}  // namespace
}  // namespace gridloom::testing
