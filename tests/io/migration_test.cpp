// Every rank works out all ranks' rows and targets, and from those what it must get.
#include <gridloom/migration.hpp>

#include <array>
#include <cstring>
#include <numeric>

#include "support/dice.hpp"
#include "support/field.hpp"
#include "support/team.hpp"

namespace gridloom::testing {
namespace {

/// Its sender, its place there, and a mark.
using Particle = std::array<std::int16_t, 3>;

struct Swarm {
  /// Some ranks have no rows. The others send them anywhere, mostly to themselves, or all to one.
  Swarm(const Team& team, Dice& dice) {
    const int habit = dice.between(0, 2);
    for (int rank = 0; rank < team.size(); ++rank) {
      const int rows = dice.between(0, 3) == 0 ? 0 : dice.between(1, 60);
      for (int row = 0; row < rows; ++row) {
        int target = habit == 2 ? team.size() / 2 : dice.between(0, team.size() - 1);
        if (habit == 1 && dice.between(0, 5) > 0) target = rank;
        const Particle particle{std::int16_t(rank), std::int16_t(row), 7};
        if (target == team.rank()) arriving.push_back(particle);
        if (rank != team.rank()) continue;
        own.push_back(particle);
        ranks.push_back(target);
      }
    }
  }

  std::vector<Particle> own;
  std::vector<int> ranks;
  std::vector<Particle> arriving;
};

/// In memory of the context's kind, between guards.
template <class T>
struct Stored : Field {
  Stored(const Context& context, const std::vector<T>& values, bool is_filled)
      : Field(context, values.size() * sizeof(T), Kind::own) {
    poison();
    upload();
    std::ranges::copy(std::as_bytes(std::span(values)), model().begin());
    if (is_filled) upload();
  }

  [[nodiscard]] std::span<T> rows() const {
    return {reinterpret_cast<T*>(bytes().data()), bytes().size() / sizeof(T)};
  }
};

TEST_ON(all_ranks, Migrations, ACellLiesInTheBoxOfItsOwner) {
  const Context context = team.context();
  Dice dice(2);
  for (int trial = 0; trial < repeats(20); ++trial) {
    const Layout layout = dice.any_layout(context, dice.extents(), 0);
    std::vector<Extents> cells(50, layout.extents());
    std::vector<std::int64_t> numbers;
    for (Extents& cell : cells) {
      for (std::int64_t& at : cell) numbers.push_back(at = dice.between(0, int(at) - 1));
    }
    const std::vector<int> ranks = layout.owners_of(numbers);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      EXPECT_TRUE(layout.box(ranks.at(i)).contains(cells[i]));
      EXPECT_EQ(layout.owner_of(cells[i]), ranks[i]);
    }
    EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"lies outside"},
                       [&] { std::ignore = layout.owner_of(layout.extents()); }));
  }
}

TEST_ON(all_ranks, Migrations, RowsArriveInOrderAndReturn) {
  const Context context = team.context();
  Dice dice(1);
  for (int trial = 0; trial < repeats(40); ++trial) {
    const Swarm swarm(team, dice);
    const Stored ranks(context, swarm.ranks, true);
    const Migration route(context, ranks.rows(), {3 * 6 * dice.between(1, 70)});
    EXPECT_EQ(route.rows_before(), std::ssize(swarm.own));
    EXPECT_EQ(route.rows_after(), std::ssize(swarm.arriving));

    const Stored own(context, swarm.own, true);
    const Stored arrived(context, swarm.arriving, false);
    route.forward(own.rows(), arrived.rows());
    EXPECT_EQ(arrived.difference(), "") << trial;
    EXPECT_EQ(own.difference(), "");

    const Stored away(context, swarm.arriving, true);
    const Stored returned(context, swarm.own, false);
    route.back(away.rows(), returned.rows());
    EXPECT_EQ(returned.difference(), "") << trial;
  }
  EXPECT_EQ(context.workspace_bytes(), team.context().workspace_bytes());
}

TEST_ON(all_ranks, Migrations, VectorsAreReplacedOrLeftAlone) {
  const Context context = team.context();
  const int next = (team.rank() + 1) % team.size();
  const int previous = (team.rank() + team.size() - 1) % team.size();
  std::vector<double> mass(team.rank() + 1, team.rank());
  std::vector<int> label(mass.size(), -team.rank());
  std::vector<int> ranks(mass.size(), next);
  const std::vector<double> first_mass = mass;
  const auto run = [&] { return migrate(context, std::tie(mass, label), ranks); };

  if (team.rank() == 0) ranks[0] = team.size();
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"rank 0", "ranks[0] = "}, run));
  ranks[0] = next;
  if (team.rank() == 0) label.push_back(0);
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"has 2 rows, but ranks has 1"}, run));
  EXPECT_EQ(mass, first_mass);
  label.resize(mass.size());

  const Migration route = run();
  EXPECT_EQ(mass, std::vector<double>(previous + 1, previous));
  EXPECT_EQ(label, std::vector<int>(previous + 1, -previous));
  EXPECT_EQ(route.back(std::vector<int>(mass.size(), team.rank())), ranks);
}

TEST_ON(at_least(2), Migrations, RanksMustAgree) {
  const Context context = team.context();
  const std::vector<int> ranks{0};
  const Migration one(context, ranks);
  const Migration other(context, ranks);
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"the migration's number"},
                     [&] { std::ignore = (team.rank() == 0 ? one : other).forward(ranks); }));
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"bytes in a row"}, [&] {
    if (team.rank() == 0) {
      std::ignore = one.forward(ranks);
    } else {
      std::ignore = one.forward(std::vector<double>(1));
    }
  }));
}

}  // namespace
}  // namespace gridloom::testing
