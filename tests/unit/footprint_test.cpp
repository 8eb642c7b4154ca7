// Whether two uses of memory conflict, against marking every byte.
#include "executor/footprint.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

namespace gridloom::executor {
namespace {

class Footprints : public ::testing::Test {
 protected:
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

  geometry::Placement any_placement() {
    const Extents extents{between(1, 4), between(1, 4), between(1, 4)};
    Order order{0, 1, 2};
    std::shuffle(order.begin(), order.end(), random_);
    return {std::make_shared<geometry::Grid>(extents, AxisList<int>{1, 1, 1}, false),
            0,
            {order, {between(0, 2), between(0, 1), 0}, {0, between(0, 2), 0}}};
  }

  /// One box of owned cells and ghosts.
  Footprint any_footprint(const geometry::Placement& placement) {
    Footprint footprint(placement, element_bytes);
    Box& box = footprint.cells[0];
    for (int a = 0; a < 3; ++a) {
      const std::int64_t halo = placement.options().halo[a];
      box.lo[a] = between(-halo, box.hi[a] + halo - 1);
      box.hi[a] = between(box.lo[a] + 1, box.hi[a] + halo);
    }
    return footprint;
  }

  static std::set<std::int64_t> bytes_of(const Footprint& footprint) {
    std::set<std::int64_t> bytes;
    for_each_cell(footprint.cells[0], [&](const Extents& cell) {
      const std::int64_t first = footprint.placement->view({cell, cell}).offset * element_bytes;
      for (int b = 0; b < element_bytes; ++b) bytes.insert(first + b);
    });
    return bytes;
  }

  static constexpr int element_bytes = 3;
  std::array<std::byte, 4096> memory{};
  std::byte* const start = &memory[64];

 private:
  std::mt19937 random_{7};
};

TEST_F(Footprints, ConflictWithARangeOfBytesExactly) {
  for (int draw = 0; draw < 2000; ++draw) {
    const Footprint cells = any_footprint(any_placement());
    const std::int64_t from = between(-20, cells.bytes());
    const std::int64_t length = between(0, 30);
    const std::set<std::int64_t> bytes = bytes_of(cells);
    const bool meet = bytes.lower_bound(from) != bytes.lower_bound(from + length);
    EXPECT_EQ(conflict({start, cells, true}, {start + from, length, false}), meet);
    EXPECT_EQ(conflict({start + from, length, true}, {start, cells, false}), meet);
    EXPECT_FALSE(conflict({start, cells, false}, {start + from, length, false}));
  }
}

TEST_F(Footprints, ConflictExactlyInOneLayoutAndNeverMissInTwo) {
  for (int draw = 0; draw < 2000; ++draw) {
    const bool is_one_layout = draw % 2 == 0;
    const Footprint one = any_footprint(any_placement());
    const Footprint other = any_footprint(is_one_layout ? *one.placement : any_placement());
    const std::int64_t shift = is_one_layout ? 0 : between(0, 40);
    const std::set<std::int64_t> bytes = bytes_of(one);
    const bool meet = std::ranges::any_of(
        bytes_of(other), [&](std::int64_t byte) { return bytes.contains(byte + shift); });
    if (is_one_layout || meet) {
      EXPECT_EQ(conflict({start, one, true}, {start + shift, other, false}), meet);
    }
  }
}

}  // namespace
}  // namespace gridloom::executor
