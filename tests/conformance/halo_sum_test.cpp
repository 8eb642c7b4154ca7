// Halos that add, against sums over the ghosts of every rank, cell by cell.
#include <complex>
#include <numeric>

#include <gridloom/front_end.hpp>

#include "support/ghosts.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

/// Fields whose every stored cell holds a small whole number, so that any order sums exactly.
class Deposit {
 public:
  Deposit(const Context& context, const Layout& layout, const HaloOptions& options,
          const Numbers& type = number_types[0], Kind kind = Kind::array, int count = 1)
      : context_(context), options_(options) {
    for (int f = 0; f < count; ++f) fields_.emplace_back(context, layout, type, kind);
  }

  [[nodiscard]] std::vector<detail::Field> spans() const { return spans_of(fields_); }

  void prepare() {
    ++step_;
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      NumberField& field = fields_[f];
      field.poison();
      for_each_cell(field.stored_box(context_.rank()), [&](const Extents& cell) {
        field.set(cell, [&](int part) { return value(f, context_.rank(), cell, part); });
      });
      field.upload();
    }
  }

  void check() {
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      for (int rank = 0; rank < context_.size(); ++rank) move_ghosts(f, rank);
      EXPECT_EQ(fields_[f].difference(), "") << "field " << f;
    }
  }

  void exercise(detail::UntypedPlan& plan) {
    for (const bool is_started : {false, true}) {
      prepare();
      call(plan, spans(), is_started);
      context_.synchronize();
      check();
    }
  }

 private:
  [[nodiscard]] double value(std::size_t f, int rank, const Extents& cell, int part) const {
    return small_number(cell, ((step_ * 32 + f) * 64 + rank) * 2 + part);
  }

  void move_ghosts(std::size_t f, int rank) {
    NumberField& field = fields_[f];
    const Layout& layout = field.layout();
    for_each_cell(field.stored_box(rank), [&](const Extents& ghost) {
      if (!is_filled(ghost, layout, layout.box(rank), options_)) return;
      const Extents owner = wrapped_cell(ghost, layout, options_);
      if (layout.box().contains(owner)) {
        field.set(owner, [&](int p) { return field.get(owner, p) + value(f, rank, ghost, p); });
      }
      if (rank == context_.rank()) field.set(ghost, [](int /*part*/) { return 0.0; });
    });
  }

  Context context_;
  HaloOptions options_;
  std::vector<NumberField> fields_;
  std::uint64_t step_ = 0;
};

void exercise_sums(const Context& context, const Layout& layout, const HaloOptions& options,
                   const Numbers& type = number_types[0], Kind kind = Kind::array, int fields = 1) {
  auto plan = detail::UntypedPlan::halo_sum(context, layout, type.element, options);
  Deposit(context, layout, options, type, kind, fields).exercise(plan);
}

Layout odd_mesh(const Context& context) {
  const int rows = context.size() % 2 == 0 ? 2 : 1;
  return Pencils(context, {5, 7, 6}, {.ranks = {rows, context.size() / rows}})
      .along(0, {.order = {1, 2, 0}, .halo = {1, 2, 1}, .padding = {0, context.rank() % 3, 1}});
}

TEST_ON(all_ranks, Halos, RandomSums) {
  const Context context = team.context();
  for (int seed = 0; seed < repeats(40); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Extents extents = few_cells(dice);
    const Layout layout = dice.layout(context, extents, extents.size() > 3 ? 1 : 3);
    HaloOptions options = dice.halo_options(extents.size());
    if (dice.coin()) options.width = {dice.between(0, std::ranges::max(layout.halo()))};
    const Kind kind = dice.one_of(all_kinds);
    exercise_sums(context, layout, options, number_types[seed % number_types.size()], kind,
                  dice.between(1, 2));
  }
}

TEST_ON(all_ranks, Halos, SumsWiderThanTheArray) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {3, 5}).across(1, {.halo = {4, 7}});
  for (const Numbers& type : number_types) {
    exercise_sums(context, layout, {.periodic = {true, true}}, type);
  }
}

TEST_ON(all_ranks, Halos, SumsOfMoreFieldsThanARoundTakes) {
  const Context context = team.context();
  exercise_sums(context, Slabs(context, {3, 7}).across(1, {.halo = {1, 1}}),
                {.periodic = {true, true}}, number_types[1], Kind::by_rank, 19);
}

// The faces are large enough for threads to share, and each cell gets a ghost from either side.
TEST_ON(all_ranks, Large, HaloSum) {
  constexpr std::int64_t length = 4099;
  constexpr std::int64_t layers = 16;
  const Context context = team.context();
  const Layout layout = Slabs(context, {length, layers * team.size()})
                            .across(1, {.halo = {0, layers}, .padding = {1, 0}});
  std::vector<double> values(layout.size());
  std::iota(values.begin(), values.end(), 0.0);
  Array<double> field(context, layout);
  field.copy_from(values);
  HaloSum<double> plan(context, layout, {.periodic = {false, true}});
  plan.run(field);

  std::vector<double> expected = values;
  const std::int64_t face = layers * (length + 1);
  for (std::int64_t i = 0; i < face; ++i) {
    if (i % (length + 1) == length) continue;
    expected[face + i] += values[i] + values[2 * face + i];
    expected[i] = expected[2 * face + i] = 0;
  }
  field.copy_to(values);
  EXPECT_TRUE(values == expected);
}

/// What a call makes of numbers whose sums round.
std::vector<std::complex<float>> rounded_sums(const Team& team, const ContextOptions& settings) {
  const Context context = team.context(settings);
  const Layout layout = odd_mesh(context);
  std::vector<std::complex<float>> values;
  for (std::int64_t i = 0; i < layout.size(); ++i) {
    values.push_back(std::polar(1.0F + 0.37F * float(i % 101), float(i + team.rank())));
  }
  Array<std::complex<float>> field(context, layout);
  field.copy_from(values);
  HaloSum<std::complex<float>> plan(context, layout, {.periodic = {true, true, true}});
  if (settings.chunk_bytes) sleep_for(0.002 * (team.size() - team.rank()));
  plan.run(field);
  field.copy_to(values);
  return values;
}

TEST_ON(all_ranks, Routes, SumsKeepTheirBitsOnAnyRouteAndInAnyOrderOfArrival) {
  const auto first = rounded_sums(team, {});
  EXPECT_EQ(rounded_sums(team, {.ranks_per_node = 1, .chunk_bytes = 64}), first);
  EXPECT_EQ(rounded_sums(team, {.ranks_per_node = 2, .chunk_bytes = 4096}), first);
}

TEST_ON(all_ranks, Overlap, AHaloFollowsAStartedSumOfTheSameField) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {3, 2 * team.size()}).across(1, {.halo = {0, 1}});
  const HaloOptions options{.periodic = {true, true}};
  Array<std::int32_t> field(context, layout);
  std::vector<std::int32_t> values(layout.size(), 1);
  field.copy_from(values);
  HaloSum<std::int32_t> sum(context, layout, options);
  Halo<std::int32_t> fill(context, layout, options);
  sum.start(field);
  fill.start(field);
  fill.finish();
  sum.finish();
  field.copy_to(values);
  EXPECT_EQ(values, std::vector<std::int32_t>(layout.size(), 2));
}

TEST_ON(all_ranks, Graphs, ASumReplaysWithNewData) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  const Layout layout = odd_mesh(context);
  const HaloOptions options{.periodic = {true, false, true}};
  auto plan = detail::UntypedPlan::halo_sum(context, layout, number_types[0].element, options);
  if (!only_enqueues(team, context, plan)) GTEST_SKIP() << needs_host;
  Deposit deposit(context, layout, options);
  capture_and_replay(context, deposit,
                     [&](Stream stream) { call(plan, deposit.spans(), true, stream); });
}

TEST_ON(all_ranks, Arguments, SumsRefuseWhatTheyCannotAdd) {
  const Context context = team.context();
  const Layout layout = odd_mesh(context);
  const auto refuses = [&](const char* word, const HaloOptions& options) {
    return raises(ErrorKind::invalid_argument, {"HaloSum", word},
                  [&] { HaloSum<double>(context, layout, options); });
  };
  EXPECT_TRUE(refuses("span_ghosts", {.span_ghosts = true}));
  EXPECT_TRUE(refuses("symmetric_only", {.symmetric_only = true}));
  EXPECT_TRUE(refuses("walls", {.walls = {Wall::zero, Wall::none, Wall::none}}));
  if (team.size() == 1) return;
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"integers"}, [&] {
    if (team.rank() == 0) return void(HaloSum<float>(context, layout));
    HaloSum<std::int32_t>(context, layout);
  }));
}

TEST_ON(at_least(2), Refusals, ASumThatFailsLeavesItsFieldAsItWas) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {4, team.size()}).across(1, {.halo = {1, team.size()}});
  Array<double> field(context, layout);
  const std::vector<double> ones(layout.size(), 1);
  field.copy_from(ones);
  HaloSum<double> plan(context, layout, {.periodic = {true, true}});
  const bool is_culprit = team.rank() == 1;
  EXPECT_TRUE(raises({ErrorKind::invalid_argument, ErrorKind::peer_failed}, {"rank 1"}, [&] {
    plan.run({field.data(), layout.size() - (is_culprit ? 1 : 0)});
    context.synchronize();
  }));
  std::vector<double> after(layout.size());
  transfer(context.memory(), after.data(), field.data(), after.size() * sizeof(double));
  EXPECT_EQ(after, ones);
  team.barrier();
}

}  // namespace
}  // namespace gridloom::testing
