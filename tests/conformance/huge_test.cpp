// Transposes of more cells, or more bytes, than 31 bits can count.
#include <algorithm>
#include <vector>

#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

template <class T, class Visit>
void for_each_plane(const Layout& layout, const Visit& visit) {
  if (layout.box().empty()) return;
  const int slowest = layout.order()[layout.axes() - 1];
  std::vector<T> values(layout.strides()[slowest]);
  for (Box plane = layout.box(); plane.lo[slowest] < layout.box().hi[slowest];
       ++plane.lo[slowest]) {
    plane.hi[slowest] = plane.lo[slowest] + 1;
    const std::int64_t start = layout.index(plane.lo);
    for_each_cell(plane, [&](const Extents& cell) {
      Pattern{sizeof(T)}.write(cell,
                               reinterpret_cast<std::byte*>(&values[layout.index(cell) - start]));
    });
    visit(start, values);
  }
}

template <class T>
void expect_exact_by_planes(const Context& context, const Layout& from, const Layout& to) {
  Array<T> in(context, from);
  Array<T> out(context, to);
  Transpose<T> plan(context, from, to, {.symmetric_only = true});
  for_each_plane<T>(from, [&](std::int64_t start, const std::vector<T>& values) {
    transfer(context.memory(), in.data() + start, values.data(), values.size() * sizeof(T));
  });
  plan.run(in, out);
  context.synchronize();
  int wrong_planes = 0;
  for_each_plane<T>(to, [&](std::int64_t start, const std::vector<T>& values) {
    std::vector<T> found(values.size());
    transfer(context.memory(), found.data(), out.data() + start, found.size() * sizeof(T));
    wrong_planes += found != values ? 1 : 0;
  });
  EXPECT_EQ(wrong_planes, 0);
}

TEST_ON(1, Slow, MoreThanTwoToThe31Elements) {
  const Context context = team.context();
  const Pencils pencils(context, {2048, 1024, 1025});
  expect_exact_by_planes<std::uint8_t>(context, pencils.along(0),
                                       pencils.along(1, {.order = {1, 0, 2}}));
}

TEST_ON(2, Slow, BlockOfTwoAndAHalfGibibytes) {
  const Context context = team.context({.timeout = 600});
  const Extents extents{1024, 1024, 320};
  const auto all_on = [&](int rank) {
    return Layout(context, extents, {{0, 0, 0}, team.rank() == rank ? extents : Extents{0, 0, 0}});
  };
  const Layout from = all_on(0);
  expect_exact_by_planes<std::uint64_t>(context, from, all_on(1));
}

}  // namespace
}  // namespace gridloom::testing
