// Walls, and halos of unlike fields, against an array that is padded one axis after another.
#include "support/ghosts.hpp"
#include "support/mpi_calls.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

/// Fields, each with its layout, its type, and the options by its own axes.
class UnlikeFields {
 public:
  explicit UnlikeFields(Context context) : context_(std::move(context)) {}

  void add(const Layout& layout, const Numbers& type, Kind kind, const HaloOptions& options) {
    fields_.emplace_back(context_, layout, type, kind);
    options_.push_back(options);
    layouts_.push_back(layout);
    elements_.push_back(type.element);
  }

  [[nodiscard]] detail::UntypedPlan plan(const HaloOptions& options) const {
    return {context_, layouts_, elements_, options};
  }
  [[nodiscard]] std::vector<detail::Field> spans() const { return spans_of(fields_); }

  void prepare() {
    ++step_;
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      fields_[f].poison();
      for_each_cell(layouts_[f].box(), [&](const Extents& cell) { paint(f, cell); });
      fields_[f].upload();
    }
  }

  void check() {
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      for_each_cell(fields_[f].stored_box(context_.rank()), [&](const Extents& cell) {
        if (is_filled(cell, layouts_[f], layouts_[f].box(), options_[f])) paint(f, cell);
      });
      fields_[f].ignore_signs_of_zeros(context_.memory());
      EXPECT_EQ(fields_[f].difference(), "") << "field " << f;
    }
  }

  void exercise(detail::UntypedPlan plan) {
    for (const bool is_started : {false, true}) {
      prepare();
      call(plan, spans(), is_started);
      context_.synchronize();
      check();
    }
  }

 private:
  void paint(std::size_t f, const Extents& cell) {
    const Extents inside = wrapped_cell(cell, layouts_[f], options_[f]);
    fields_[f].set(cell, [&](int part) { return value(f, inside, part, cell.size() - 1); });
  }

  /// Of an array that is padded along the axes up to `axis`.
  [[nodiscard]] double value(std::size_t f, const Extents& cell, int part, int axis) const {
    if (axis < 0) return small_number(cell, (step_ * 32 + f) * 2 + part);
    const Wall rule = rule_at(options_[f], axis, cell[axis]);
    const std::int64_t last = layouts_[f].extents()[axis] - 1;
    const auto mirrored = [&](const auto& again, std::int64_t at) -> double {
      Extents other = cell;
      other[axis] = at;
      if (at >= 0 && at <= last) return value(f, other, part, axis - 1);
      const std::int64_t end = at < 0 ? 0 : last;
      const std::int64_t about_face = last == 0 ? 0 : 2 * end - at;
      const std::int64_t about_wall = 2 * end - at + (at < 0 ? -1 : 1);
      if (rule == Wall::symmetric) return again(again, about_wall);
      if (rule == Wall::antisymmetric) return -again(again, about_wall);
      if (rule == Wall::reflect) return again(again, about_face);
      return rule == Wall::zero ? 0 : 2 * again(again, end) - again(again, about_face);
    };
    return mirrored(mirrored, cell[axis]);
  }

  Context context_;
  std::vector<NumberField> fields_;
  std::vector<HaloOptions> options_;
  std::vector<Layout> layouts_;
  std::vector<detail::Element> elements_;
  std::uint64_t step_ = 0;
};

template <class T>
AxisList<T> on_axes(const AxisList<T>& list, const AxisList<int>& axes) {
  AxisList<T> kept;
  for (const int axis : axes) kept.push_back(list[axis]);
  return kept;
}

/// One-sided exchanges get no rule that mirrors, since a thin box would lack the cells.
Walls random_walls(Dice& dice, const HaloOptions& options) {
  Walls walls;
  for (int a = 0; a < options.periodic.size(); ++a) {
    const int last = options.periodic[a] ? 0 : options.sides[a] == Side::both ? 5 : 1;
    const auto low = static_cast<Wall>(dice.between(0, last));
    walls.push_back({low, static_cast<Wall>(dice.between(0, last))});
  }
  return walls;
}

/// `cells` with other extents, other ghosts and other strides, or a plane of that.
Layout random_relative(Dice& dice, const Context& context, const Layout& cells) {
  Extents extents = cells.extents();
  for (std::int64_t& n : extents) n += dice.between(0, 1);
  const Layout stored = dice.layout(context, extents, extents.size() > 3 ? 1 : 3);
  Layout faces = cells.resized(extents, {stored.order(), stored.halo(), stored.padding()});
  if (extents.size() == 1 || dice.between(0, 2) > 0) return faces;
  auto plane = AxisList<Indices>::filled(extents.size(), {});
  plane[dice.between(0, extents.size() - 1)] = -1;
  return faces.section(plane);
}

TEST_ON(all_ranks, Halos, RandomUnlikeFieldsAndWalls) {
  const Context context = team.context();
  for (int seed = 0; seed < repeats(40); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Extents extents = few_cells(dice);
    const Layout cells = dice.layout(context, extents, extents.size() > 3 ? 1 : 3);
    HaloOptions options = dice.halo_options(extents.size());
    options.axes = {};
    if (dice.coin()) options.width = {dice.between(0, std::ranges::max(cells.halo()))};

    UnlikeFields fields(context);
    const bool has_own_memory = dice.coin();
    for (int f = 0, count = dice.between(1, 4); f < count; ++f) {
      const Layout layout = f == 0 ? cells : random_relative(dice, context, cells);
      const Walls& walls = options.walls_by_layout.emplace_back(random_walls(dice, options));
      const AxisList<int>& axes = layout.root_axes();
      const Kind kind = has_own_memory ? dice.one_of(all_kinds) : Kind::array;
      fields.add(layout, dice.one_of(number_types), kind,
                 {.periodic = on_axes(options.periodic, axes),
                  .sides = on_axes(options.sides, axes),
                  .faces_only = options.faces_only,
                  .width = options.width,
                  .walls = on_axes(walls, axes)});
    }
    fields.exercise(fields.plan(options));
  }
}

TEST_ON(all_ranks, Halos, WallsOfLikeFieldsWiderThanTheArray) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {2, 3}).across(1, {.halo = {5, 7}});
  for (int rule = 1; rule <= 5; ++rule) {
    const HaloOptions options{
        .walls = {{static_cast<Wall>(rule), Wall::antireflect}, static_cast<Wall>(rule)}};
    const Numbers& type = number_types[rule];
    UnlikeFields fields(context);
    for (const Kind kind : {Kind::array, Kind::by_rank}) fields.add(layout, type, kind, options);
    fields.exercise({context, layout, type.element, options});
  }
}

// On a GPU, the edges over a peer's ghosts take several blocks, which give up on a late peer.
TEST_ON(all_ranks, Large, WallsWithLongEdges) {
  const Context context = team.context();
  const HaloOptions options{
      .periodic = {true, false, false},
      .walls = {Wall::none, {Wall::antireflect, Wall::symmetric}, Wall::antisymmetric}};
  const Layout layout = Slabs(context, {301, 4, 2 * team.size()}).across(2, {.halo = {1, 3, 2}});
  UnlikeFields fields(context);
  fields.add(layout, number_types[4], Kind::array, options);
  detail::UntypedPlan plan(context, layout, number_types[4].element, options);
  for (const bool is_late : {false, true, false}) {
    fields.prepare();
    team.barrier();
    if (is_late && team.rank() == 0) sleep_for(0.02);
    call(plan, fields.spans(), false);
    context.synchronize();
    fields.check();
  }
}

const HaloOptions channel{.periodic = {true, false},
                          .walls = {Wall::none, {Wall::antisymmetric, Wall::reflect}}};

/// Their ghosts reach all other ranks.
UnlikeFields longer_and_longer(const Context& context, int count, Kind last_kind = Kind::array) {
  const std::int64_t n = context.size() + 1;
  const Layout cells = Slabs(context, {n, 2}).across(0, {.halo = {n / 2, 1}});
  UnlikeFields fields(context);
  for (int f = 0; f < count; ++f) {
    fields.add(cells.resized({n, 2 + f}), number_types[f % number_types.size()],
               f + 1 == count ? last_kind : Kind::array, channel);
  }
  return fields;
}

TEST_ON(all_ranks, Halos, MoreUnlikeFieldsThanARoundTakes) {
  UnlikeFields fields = longer_and_longer(team.context(), 19, Kind::by_rank);
  fields.exercise(fields.plan(channel));
}

TEST_ON(at_least(2), Routes, UnlikeFieldsShareOneMessageForEachPeer) {
  if (on_device()) GTEST_SKIP() << "it counts the host's messages";
  const Context context =
      team.context({.transport = Transport::mpi, .ranks_per_node = 1, .chunk_bytes = 65536});
  UnlikeFields fields = longer_and_longer(context, 5);
  detail::UntypedPlan plan = fields.plan(channel);
  fields.prepare();
  int sends_and_receives = 0;
  watch_mpi_buffers([&](const void* /*buffer*/, int /*count*/) { ++sends_and_receives; });
  call(plan, fields.spans(), false);
  watch_mpi_buffers({});
  fields.check();
  EXPECT_EQ(sends_and_receives, 2 * plan.info().network_peers);
  team.barrier();
}

TEST_ON(all_ranks, Graphs, UnlikeFieldsAndWallsReplay) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  UnlikeFields fields = longer_and_longer(context, 3);
  detail::UntypedPlan plan = fields.plan(channel);
  if (!only_enqueues(team, context, plan)) GTEST_SKIP() << needs_host;
  capture_and_replay(context, fields,
                     [&](Stream stream) { call(plan, fields.spans(), false, stream); });
}

TEST_ON(all_ranks, Halos, TypedCallsTakeOneFieldForEachLayout) {
  const Context context = team.context();
  const Layout cells = Slabs(context, {team.size(), 2}).across(0, {.halo = {1, 0}});
  const Layout top = cells.section({{}, -1});
  const HaloOptions options{.periodic = {true, false}};
  const int left = (team.rank() + team.size() - 1) % team.size();
  Array<int> numbers(context, cells);
  Array<int> counts(context, top);
  Array<double> heights(context, top);
  std::vector<int> cell_values(6, team.rank());
  std::vector<int> top_values(3, team.rank());
  std::vector<double> height_values(3, team.rank());
  counts.copy_from(top_values);
  heights.copy_from(height_values);

  Halo<int>(context, {cells, top}, options).run({numbers, counts});
  numbers.copy_from(cell_values);
  MixedHalo<double, int> mixed(context, {top, cells}, options);
  mixed.start(heights, numbers);
  mixed.finish();
  numbers.copy_to(cell_values);
  counts.copy_to(top_values);
  heights.copy_to(height_values);
  EXPECT_EQ(cell_values[3], left);
  EXPECT_EQ(top_values[0], left);
  EXPECT_EQ(height_values[0], left);
}

TEST_ON(at_least(2), Arguments, UnlikeFieldsAndWallsThatCannotBe) {
  const Context context = team.context();
  const Slabs slabs(context, {team.size(), 6});
  const Layout rows = slabs.across(0, {.halo = {2, 2}});
  const auto refuses = [&](const char* words, const std::vector<Layout>& layouts,
                           const HaloOptions& options) {
    return raises(ErrorKind::invalid_argument, {words},
                  [&] { Halo<bool>(context, layouts, options); });
  };
  EXPECT_TRUE(refuses("is empty", {}, {}));
  EXPECT_TRUE(refuses("do not share a decomposition", {rows, slabs.across(1)}, {}));
  EXPECT_TRUE(refuses("unknown rule 6", {rows}, {.walls = {Wall::zero, static_cast<Wall>(6)}}));
  EXPECT_TRUE(refuses("changes signs", {rows}, {.walls = {Wall::none, Wall::antireflect}}));
  EXPECT_TRUE(refuses("width = -1", {rows}, {.width = {-1}}));
  EXPECT_TRUE(refuses("exchange both sides", {rows},
                      {.sides = {Side::low, Side::both}, .walls = {Wall::symmetric, Wall::none}}));
}

TEST_ON(at_least(2), Refusals, TooFewUnlikeFields) {
  const Context context = team.context();
  UnlikeFields fields = longer_and_longer(context, 18);
  detail::UntypedPlan plan = fields.plan(channel);
  std::vector<detail::Field> spans = fields.spans();
  if (team.rank() == 1) spans.resize(2);
  EXPECT_TRUE(raises({ErrorKind::invalid_argument, ErrorKind::peer_failed}, {"rank 1"}, [&] {
    call(plan, spans, false);
    context.synchronize();
  }));
  team.barrier();
  if (on_device()) device::synchronize_device();
}

}  // namespace
}  // namespace gridloom::testing
