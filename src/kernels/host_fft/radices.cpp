#include "kernels/host_fft/radices.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "kernels/fft/line.hpp"

namespace gridloom::kernels::host_fft {
namespace {

/// The nanoseconds that a pass takes for a vector of points, by radix: with 16 registers on Zen 3,
/// and with 32 on a Xeon.
double pass_cost(int radix, int registers) {
  constexpr std::array few{1.1, 1.2, 1.2, 1.6, 1.4, 2.4, 1.5, 1.9,
                           2.0, 3.5, 1.7, 4.0, 2.9, 2.4, 2.1};
  constexpr std::array many{1.1, 1.3, 1.3, 1.8, 1.6, 2.3, 1.8, 2.4,
                            2.3, 3.2, 2.0, 3.8, 2.9, 2.8, 2.4};
  if (radix > largest_butterfly) return 2 + 0.25 * radix;
  return (registers < 32 ? few : many)[radix - 2];
}

struct Choice {
  double cost = 0;  ///< For a point.
  std::vector<int> radices{};
};

class Chooser {
 public:
  explicit Chooser(int registers) : registers_(registers) {}

  /// Its cost is infinite if `n` has a prime factor above `largest_radix`.
  const Choice& best(std::int64_t n) {
    if (const auto found = known_.find(n); found != known_.end()) return found->second;
    Choice chosen{std::numeric_limits<double>::infinity()};
    bool has_factor = false;
    for (int radix = 2; radix <= (has_factor ? largest_butterfly : largest_radix); ++radix) {
      if (n % radix != 0) continue;
      has_factor = true;
      const Choice& rest = best(n / radix);
      const double cost = rest.cost + pass_cost(radix, registers_);
      if (cost >= chosen.cost) continue;
      chosen = {cost, rest.radices};
      chosen.radices.push_back(radix);
    }
    return known_[n] = chosen;
  }

 private:
  int registers_;
  std::map<std::int64_t, Choice> known_{{1, {}}};
};

}  // namespace

// The last pass has no twiddles, so the largest radix gains most there.
std::vector<int> radices_of(std::int64_t n, int registers) {
  std::vector<int> radices = Chooser(registers).best(n).radices;
  std::ranges::sort(radices);
  return radices;
}

std::int64_t fast_length(std::int64_t least, int registers) {
  Chooser chooser(registers);
  const auto cost = [&](std::int64_t n) { return n * (chooser.best(n).cost + 1); };
  std::int64_t fastest = 0;
  for (std::int64_t sevens = 1; sevens < least; sevens *= 7) {
    for (std::int64_t fives = sevens; fives < least; fives *= 5) {
      for (std::int64_t odd = fives; odd < least; odd *= 3) {
        std::int64_t n = odd;
        while (n < least) n *= 2;
        if (fastest == 0 || cost(n) < cost(fastest)) fastest = n;
      }
    }
  }
  return fastest;
}

}  // namespace gridloom::kernels::host_fft
