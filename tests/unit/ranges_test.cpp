#include "symmetric/ranges.hpp"

#include <algorithm>

#include "unit/draws.hpp"

namespace gridloom::symmetric {
namespace {

/// The oracle, which knows for each unit where the range that holds it starts.
class Units {
 public:
  explicit Units(int size) : holders_(size, nobody) {}

  std::optional<std::int64_t> take(int length, int alignment) {
    for (int start = 0; start + length <= std::ssize(holders_); start += alignment) {
      const auto first = holders_.begin() + start;
      if (std::count(first, first + length, nobody) < length) continue;
      std::fill_n(first, length, start);
      return start;
    }
    return std::nullopt;
  }

  void give_back(int start) { std::replace(holders_.begin(), holders_.end(), start, nobody); }

  [[nodiscard]] std::int64_t length(int start) const { return std::ranges::count(holders_, start); }

  [[nodiscard]] bool is_whole_gap(std::int64_t lo, std::int64_t hi) const {
    return std::count(holders_.begin() + lo, holders_.begin() + hi, nobody) == hi - lo &&
           (lo == 0 || holders_[lo - 1] != nobody) &&
           (hi == std::ssize(holders_) || holders_[hi] != nobody);
  }

 private:
  static constexpr int nobody = -1;
  std::vector<int> holders_;
};

TEST(Ranges, TakesTheLowestAlignedGap) {
  testing::for_seeds(200, [](testing::Draws& draws) {
    const int size = draws.between(0, 300);
    Ranges ranges(size);
    Units units(size);
    std::vector<int> held;
    for (int step = 0; step < 100; ++step) {
      const int length = draws.between(1, 40);
      const int alignment = 1 << draws.between(0, 5);
      const auto start = ranges.take(length, alignment);
      ASSERT_EQ(start, units.take(length, alignment));
      if (start) held.push_back(static_cast<int>(*start));
      if (held.empty() || draws.coin()) continue;
      const int returned = draws.one_of(held);
      std::erase(held, returned);
      const auto [lo, hi] = ranges.give_back(returned, units.length(returned));
      units.give_back(returned);
      ASSERT_TRUE(lo <= returned && returned < hi && units.is_whole_gap(lo, hi));
    }
  });
}

}  // namespace
}  // namespace gridloom::symmetric
