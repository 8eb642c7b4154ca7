#include "kernels/gpu_fft/line_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "kernels/fft/roots.hpp"
#include "kernels/gpu_fft/pass.hpp"
#include "kernels/gpu_fft/sums.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::gpu_fft {
namespace {

/// `n` as so many radices of at most `largest`, falling, and as equal as can be.
std::optional<std::vector<int>> as_radices(std::int64_t n, int count, int largest) {
  if (count == 0) return n == 1 ? std::optional(std::vector<int>{}) : std::nullopt;
  for (int radix = 2; radix <= largest; ++radix) {
    auto rest = n % radix == 0 ? as_radices(n / radix, count - 1, radix) : std::nullopt;
    if (!rest) continue;
    rest->insert(rest->begin(), radix);
    return rest;
  }
  return std::nullopt;
}

std::optional<std::vector<int>> fewest_radices(std::int64_t n) {
  // Two stages move the points themselves, where one would need a step before it and one after.
  if (auto two = as_radices(n, 2, largest_butterfly)) return two;
  for (int count = 0; count <= most_stages; ++count) {
    if (auto radices = as_radices(n, count, largest_butterfly)) return radices;
  }
  return std::nullopt;
}

/// Each load of the first stage takes a run of `n / radix` points. Runs that start on cache lines
/// save up to 6% of the time, unless the radix leaves too few loads in flight. Among equals a
/// larger one saves as much again, while there are registers to spare.
std::optional<std::vector<int>> choose_radices(std::int64_t n, std::int64_t point_bytes) {
  std::optional<std::vector<int>> radices = fewest_radices(n);
  if (!radices || radices->size() < 3) return radices;
  const auto alignment = [&](int first) {
    return std::gcd(n / first * point_bytes, gpu_line_bytes);
  };
  const int largest_spare = point_bytes == sizeof(Point<double>) ? largest_butterfly : 12;
  const auto is_better = [&](int first, int other) {
    if (alignment(first) != alignment(other)) return alignment(first) > alignment(other);
    return first > other && first <= largest_spare;
  };
  for (int first = 8; first <= largest_butterfly; ++first) {
    if (n % first != 0 || !is_better(first, radices->front())) continue;
    auto rest = as_radices(n / first, static_cast<int>(radices->size()) - 1, largest_butterfly);
    if (!rest) continue;
    rest->insert(rest->begin(), first);
    radices = rest;
  }
  // The last stage has more to do for each butterfly than those in the middle. But above all, its
  // runs should be whole sectors.
  std::rotate(radices->begin() + 1, radices->begin() + 2, radices->end());
  const auto stores_sectors = [&](int last) {
    return n / last * point_bytes % gpu_sector_bytes == 0;
  };
  const auto last = std::find_if(radices->rbegin(), radices->rend() - 1, stores_sectors);
  if (last != radices->rend() - 1) std::swap(*last, radices->back());
  return radices;
}

/// Where the points of a DFT lie in a tile. The first digit has an odd stride, so that threads
/// which differ in it meet different banks of shared memory.
class Digits {
 public:
  explicit Digits(const std::vector<int>& radices) : radices_(radices), strides_(radices.size()) {
    for (std::size_t s = radices.size(); s-- > 0; points_ *= radices[s]) strides_[s] = points_;
    if (radices.size() > 1) strides_[0] |= 1U;
  }

  [[nodiscard]] const std::vector<int>& radices() const { return radices_; }
  [[nodiscard]] std::uint32_t points() const { return points_; }
  [[nodiscard]] std::uint32_t stride(std::size_t stage) const { return strides_[stage]; }
  [[nodiscard]] std::uint32_t places() const {
    return radices_.empty() ? 1 : radices_[0] * strides_[0];
  }

  /// Of a DFT that takes its points where this one leaves its modes.
  [[nodiscard]] Digits reversed() const {
    Digits other = *this;
    std::ranges::reverse(other.radices_);
    std::ranges::reverse(other.strides_);
    return other;
  }

  [[nodiscard]] std::uint32_t of_point(std::uint32_t j) const { return of_mode(j, 0); }
  [[nodiscard]] std::uint32_t of_mode(std::uint32_t k) const { return of_mode(k, radices_.size()); }

  /// The place of `k`, whose lowest digits are those that the first `stages` have made. What is
  /// left of it counts the points that are still to be combined.
  [[nodiscard]] std::uint32_t of_mode(std::uint32_t k, std::size_t stages) const {
    std::uint32_t place = 0;
    for (std::size_t s = 0; s < stages; k /= radices_[s++]) place += k % radices_[s] * strides_[s];
    for (std::size_t s = radices_.size(); s-- > stages; k /= radices_[s]) {
      place += k % radices_[s] * strides_[s];
    }
    return place;
  }

 private:
  std::vector<int> radices_;
  std::vector<std::uint32_t> strides_;
  std::uint32_t points_ = 1;
};

template <class Real>
Point<Real> as_point(const Exact& value) {
  const auto [re, im] = rounded<Real>(value);
  return {re, im};
}

template <class Real>
std::vector<Stage> plan_stages(const Digits& digits, TableMaker& table) {
  const std::uint32_t n = digits.points();
  const Roots roots(n);
  std::vector<Stage> stages;
  std::uint32_t done = 1;
  for (const int radix : digits.radices()) {
    const std::uint32_t left = n / done / radix;
    // The first stage's twiddles are as large as a line, and should stay in shared memory.
    const bool has_factors = done == 1 && n > (sizeof(Real) == sizeof(float) ? 2048 : 1000);
    const std::uint32_t distinct = has_factors ? Stage::group : left;
    std::vector<std::uint32_t> butterflies;
    for (std::uint32_t u = 0; u < n / radix; ++u) {
      butterflies.push_back(Stage::first_twiddle(u / done % distinct, radix) << 16U |
                            digits.of_mode(u, stages.size()));
    }
    const auto add_twiddles = [&](std::uint32_t count, std::int64_t step) -> Offset<void> {
      if (count == 1) return {};
      std::vector<Point<Real>> twiddles(round_up(count, Stage::group) * (radix - 1));
      for (std::uint32_t j = 0; j < count; ++j) {
        for (int k = 1; k < radix; ++k) {
          twiddles[Stage::first_twiddle(j, radix) + (k - 1) * Stage::group] =
              as_point<Real>(roots(j * step * k));
        }
      }
      return {table.add(twiddles).bytes};
    };
    stages.push_back({{Divisor::of(n / radix)},
                      Stage::dft,
                      static_cast<std::uint16_t>(radix),
                      digits.stride(stages.size()),
                      table.add(butterflies),
                      add_twiddles(distinct, done),
                      add_twiddles(divide_up(left, distinct), distinct)});
    done *= radix;
  }
  return stages;
}

Side side_of(Side::Method method, bool is_complex, std::int64_t count) {
  std::int64_t items = divide_up(count, Side::unrolled(method));
  if (method != Side::pairs && items > 8) items = round_up(items, 16);  // Whole lines of the cache.
  return {.method = method,
          .is_complex = is_complex,
          .spread = {Divisor::of(items)},
          .count = static_cast<std::uint32_t>(count)};
}

template <class Real>
Side pairs_side(std::int64_t points, TableMaker& table) {
  Side side = side_of(Side::pairs, true, divide_up(points, 2));
  const Roots roots(2 * points);
  std::vector<Point<Real>> all(side.count);
  for (std::int64_t k = 0; k < side.count; ++k) all[k] = as_point<Real>(roots(k));
  side.roots = {table.add(all).bytes};
  return side;
}

/// Short sums are filled up with a weight of 0, on a number that counts anyway.
template <class Real, class IndexOf>
Side sums_side(const std::vector<Sum>& sums, bool is_complex, const IndexOf& index_of,
               Tables& tables) {
  Side side = side_of(Side::sums, is_complex, std::ssize(sums));
  for (const Sum& sum : sums)
    side.addends_each = std::max<std::uint32_t>(side.addends_each, sum.size());
  std::vector<Addend<Real>> table(side.addends_each * sums.size(), {0, index_of(0U)});
  for (std::size_t k = 0; k < sums.size(); ++k) {
    for (std::size_t a = 0; a < sums[k].size(); ++a) {
      const auto [index, weight] = sums[k][a];
      table[a * sums.size() + k] = {static_cast<Real>(weight), index_of(index)};
    }
  }
  side.addends = tables.add(table);
  return side;
}

/// Lines that are only multiplied, and perhaps solved for. Their cells lie in order.
template <class Real>
LinePlan plan_untransformed(const LineRequest& request, Tables& tables) {
  const std::int64_t n = request.kind.length;
  const bool solves = request.middle == LineRequest::solves;
  LinePlan plan{.points = request.kind.reads_complex ? n : divide_up(n, 2), .has_dft = false};
  // A thread goes through its piece and through all pieces, so both should be few.
  const std::int64_t rows = round_up(std::llround(std::sqrt(2.0 * static_cast<double>(n))), 4);
  const std::int64_t pieces = divide_up(n, rows);
  plan.places = plan.points + (solves ? divide_up(n + Stage::carried_each * pieces, 2) : 0);
  plan.is_packed = plan.places * std::int64_t{sizeof(Point<Real>)} > request.room;
  if (solves) {
    plan.stages.push_back({.spread = {Divisor::of(pieces)},
                           .kind = Stage::solve,
                           .step = static_cast<std::uint32_t>(rows)});
  }
  if (request.kind.reads_complex) {
    plan.in = side_of(Side::points, true, n);
  } else {
    std::vector<Sum> themselves;
    for (std::uint32_t j = 0; j < n; ++j) themselves.push_back({{j, 1}});
    plan.in = sums_side<Real>(themselves, false, std::identity{}, tables);
  }
  plan.out = plan.in;
  return plan;
}

template <class Real>
void add_fourier_sides(LinePlan& plan, const LineKind& kind, TableMaker& table) {
  // A backward DFT is the conjugate of the forward one of the conjugate.
  plan.in = side_of(Side::points, kind.reads_complex, plan.points);
  plan.out = side_of(Side::points, kind.yields_complex, plan.points);
  plan.in.conjugates = plan.out.conjugates = !kind.is_forward;
  Side& modes = kind.is_forward ? plan.out : plan.in;
  if (kind.reads_complex != kind.yields_complex) {
    const bool is_odd = kind.length % 2 != 0;
    if (is_odd) (kind.is_forward ? plan.in : plan.out).method = Side::reals;
    modes = is_odd ? side_of(Side::half, true, plan.points / 2 + 1)
                   : pairs_side<Real>(plan.points, table);
    if (kind.is_adjoint) modes.end_weight = kind.is_forward ? 0.5 : 2;
    plan.factor = (kind.is_forward && !is_odd ? 0.5 : 1) / modes.end_weight;
  }
  modes.is_truncated = kind.dropped > 0;
  plan.kept = kept_modes(kind);
}

/// The way back starts from the modes where they lie, and so takes the radices in reverse.
template <class Real>
void add_way_back(LinePlan& plan, const Digits& digits, TableMaker& table) {
  std::vector<std::uint32_t> places(plan.points);
  for (std::uint32_t k = 0; k < places.size(); ++k) places[k] = digits.of_mode(k);
  // An item finds its line's terms once, so it should have many modes.
  const std::int64_t turns = divide_up(plan.points, Stage::products_at_once);
  const Divisor items = Divisor::of(std::max(std::min<std::int64_t>(turns, 16), turns / 8));
  plan.stages.push_back(
      {.spread = {items}, .kind = Stage::product, .butterflies = table.add(places)});
  for (const Stage& stage : plan_stages<Real>(digits.reversed(), table)) {
    plan.stages.push_back(stage);
  }
  plan.out.is_truncated = false;
  plan.out.conjugates = true;
}

template <class Real>
LinePlan plan_in(const LineRequest& request, Tables& tables) {
  const LineKind& kind = request.kind;
  const bool has_pairs = kind.reads_complex != kind.yields_complex && kind.length % 2 == 0;
  const bool has_sums = kind.basis != Basis::fourier;
  if (kind.length > std::int64_t{1} << (has_sums ? 26 : 29)) {
    fail(ErrorKind::unsupported,
         "an axis of {} cells is too long: a GPU transforms cosines and sines of up to 2^26, and "
         "Fourier axes of up to 2^29",
         kind.length);
  }
  if (kind.is_identity) return plan_untransformed<Real>(request, tables);
  const Sums sums = has_sums ? sums_for(kind) : Sums{};
  const std::int64_t n = has_sums ? std::ssize(sums.before) / 2 : kind.length / (has_pairs ? 2 : 1);

  const std::optional<std::vector<int>> radices = request.stays_in_registers
                                                      ? std::vector{static_cast<int>(n)}
                                                      : choose_radices(n, sizeof(Point<Real>));
  const Digits digits(radices.value_or(std::vector<int>{}));
  LinePlan plan{n, n,
                !radices || digits.places() * std::int64_t{sizeof(Point<Real>)} > request.room};
  plan.stays_in_registers = request.stays_in_registers && !plan.is_packed;

  TableMaker of_sides;
  if (has_sums) {
    const auto in_tile = [&](std::uint32_t i) {
      return plan.is_packed ? i : 2 * digits.of_mode(i / 2) + i % 2;
    };
    plan.in = sums_side<Real>(sums.before, kind.reads_complex, std::identity{}, tables);
    plan.out = sums_side<Real>(sums.after, kind.yields_complex, in_tile, tables);
    plan.factor = sums.factor;
  } else {
    add_fourier_sides<Real>(plan, kind, of_sides);
  }
  if (!plan.is_packed) {
    const bool goes_back = request.middle == LineRequest::convolves;
    TableMaker of_stages;
    plan.places = digits.places();
    plan.stages = plan_stages<Real>(digits, of_stages);
    if (goes_back) add_way_back<Real>(plan, digits, of_stages);
    plan.of_stages = tables.add(of_stages);
    std::vector<std::uint16_t> points(n);
    std::vector<std::uint16_t> modes(n);
    for (std::uint32_t k = 0; k < n; ++k) {
      points[k] = digits.of_point(k);
      modes[k] = digits.of_mode(k);
    }
    plan.in.places = of_sides.add(points);
    plan.out.places = goes_back ? plan.in.places : of_sides.add(modes);
  }
  plan.of_sides = tables.add(of_sides);
  return plan;
}

}  // namespace

bool can_convolve(const LinePlan& forward) {
  return forward.in.method == Side::points && forward.out.method == Side::points &&
         forward.stages.size() > 1 && 2 * forward.stages.size() <= most_stages;
}

LinePlan plan_lines(const LineRequest& request, int real_bytes, Tables& tables) {
  return (real_bytes == sizeof(float) ? plan_in<float> : plan_in<double>)(request, tables);
}

}  // namespace gridloom::kernels::gpu_fft
