#include "kernels/host_fft/dft.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "kernels/host_fft/radices.hpp"
#include "kernels/private_memory.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::host_fft {
namespace {

void add_complex(std::vector<Place>& places, std::int64_t place) {
  places.push_back(place);
  places.push_back(place + 1);
}

template <class Real>
Pass<Real> make_pass(int radix, std::int64_t count, std::int64_t stride,
                     std::vector<Place> blocks) {
  Pass<Real> pass{radix, Place(count), Place(stride), std::move(blocks)};
  const Roots roots(radix * count);
  for (std::int64_t j = 0; count > 1 && j < count; ++j) {
    for (int k = 1; k < radix; ++k) pass.twiddles.push_back(rounded<Real>(roots(j * k)));
  }
  // Modes are summed two at a time, so there may be a row too many.
  for (int k = 1; radix > largest_butterfly && k <= radix / 2 + 1; ++k) {
    for (int j = 1; j <= radix / 2; ++j) pass.roots.push_back(rounded<Real>(roots(j * k * count)));
  }
  return pass;
}

/// The rows of a matrix that is about square, or 1 if there is no such matrix.
std::int64_t rows_of_matrix(std::int64_t n) {
  constexpr std::int64_t fewest = 32;
  for (auto rows = static_cast<std::int64_t>(std::sqrt(n)); rows >= fewest; --rows) {
    if (n % rows == 0) return rows;
  }
  return 1;
}

/// The DFT in long double of every `stride`th point, by decimation in time.
std::vector<Exact> exact_dft(const Exact* points, std::int64_t n, std::int64_t stride,
                             const Roots& roots) {
  if (n == 1) return {*points};
  std::int64_t radix = 2;
  while (n % radix != 0) ++radix;
  std::vector<Exact> modes(n);
  for (std::int64_t j = 0; j < radix; ++j) {
    const std::vector<Exact> part =
        exact_dft(points + j * stride, n / radix, stride * radix, roots);
    for (std::int64_t k = 0; k < n; ++k) {
      modes[k] = modes[k] + part[k % (n / radix)] * roots(j * k * stride);
    }
  }
  return modes;
}

}  // namespace

template <class Real>
const typename Dfts<Real>::Shared& Dfts<Real>::plan(std::int64_t n, bool is_split) {
  Shared& known = known_[{n, is_split}];
  if (known) return known;
  const auto make = [&]() -> Line<Real> {
    if (n == 1) return {.in = {0, 1}, .out = {0, 1}, .size = 2};
    if (is_split) {
      const std::int64_t rows = rows_of_matrix(n);
      const bool has_long_convolution =
          n / rows > longest_unsplit && radices_of(n / rows, vectors_.registers).empty();
      return rows > 1 && !has_long_convolution ? as_matrix(rows, n / rows)
                                               : as_convolution(n, true);
    }
    const std::vector<int> radices = radices_of(n, vectors_.registers);
    return radices.empty() ? as_convolution(n, false) : in_passes(n, radices);
  };
  return known = std::make_shared<Line<Real>>(make());
}

// The first pass leaves blocks that are transformed one by one, each while it is cached. An odd
// distance between them keeps its butterflies' points in different sets of the cache.
template <class Real>
Line<Real> Dfts<Real>::in_passes(std::int64_t n, const std::vector<int>& radices) const {
  const int first = radices[0];
  const std::int64_t block = n / first;
  const std::int64_t pitch = 2 * (block | 1);
  Line<Real> line{.size = Place(first * pitch), .work = n * std::ssize(radices)};
  const auto place_of = [&](std::int64_t i) { return i / block * pitch + 2 * (i % block); };
  for (std::int64_t i = 0; i < n; ++i) {
    std::int64_t reversed = 0;
    std::int64_t digits = i;
    for (const int radix : radices) {
      reversed = reversed * radix + digits % radix;
      digits /= radix;
    }
    add_complex(line.in, place_of(i));
    add_complex(line.out, place_of(reversed));
  }

  if (radices.size() > 1) line.operations.emplace_back(make_pass<Real>(first, block, pitch, {0}));
  if (radices.size() > 2) {
    auto middle = std::make_shared<Line<Real>>();
    std::int64_t length = block;
    for (const int radix : std::span(radices).subspan(1, radices.size() - 2)) {
      std::vector<Place> blocks;
      for (std::int64_t i = 0; i < block; i += length) blocks.push_back(2 * i);
      length /= radix;
      middle->operations.emplace_back(make_pass<Real>(radix, length, 2 * length, blocks));
    }
    line.operations.emplace_back(Repeat<Real>{middle, 0, Place(first), Place(pitch)});
  }
  std::vector<Place> blocks(n / radices.back());
  for (std::size_t k = 0; k < blocks.size(); ++k) blocks[k] = line.out[2 * k];
  line.operations.emplace_back(make_pass<Real>(radices.back(), 1, 2, blocks));
  return line;
}

template <class Real>
Line<Real> Dfts<Real>::as_matrix(std::int64_t rows, std::int64_t columns) {
  // Rows are an odd number of 128 bytes apart, which suits any vector and spreads the columns.
  constexpr std::int64_t unit = 128 / sizeof(Real);
  const auto pitch_of = [](std::int64_t length) {
    return (divide_up(2 * length, unit) | 1) * unit;
  };
  const std::int64_t n = rows * columns;
  const int lanes = vectors_.lanes;
  const std::int64_t matrix = std::max(rows * pitch_of(columns), columns * pitch_of(rows));
  const Place matrices = checked_size(2 * matrix);
  Split<Real> split{plan(rows, false),     plan(columns, false), Place(pitch_of(columns)),
                    Place(pitch_of(rows)), Place(matrix),        matrices};
  const Place size = checked_size(
      2 * matrix + lanes * std::int64_t{std::max(split.first->size, split.second->size)});

  const Roots roots(n);
  split.twiddles.resize(2 * rows * round_up(columns, lanes));
  for (std::int64_t group = 0; group < columns; group += lanes) {
    Real* twiddle = &split.twiddles[2 * rows * group];
    for (std::int64_t k = 0; k < rows; ++k, twiddle += 2 * lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        const auto root = rounded<Real>(roots(k * std::min(group + lane, columns - 1)));
        twiddle[lane] = root.re;
        twiddle[lanes + lane] = root.im;
      }
    }
  }

  Line<Real> line{.size = size,
                  .work = (columns * split.first->work + rows * split.second->work) / lanes};
  const auto list = [&](std::vector<Place>& places, std::int64_t length, std::int64_t pitch) {
    places.reserve(2 * n);
    for (std::int64_t row = 0; row < n / length; ++row) {
      for (std::int64_t i = 0; i < length; ++i) add_complex(places, row * pitch + 2 * i);
    }
  };
  list(line.in, columns, split.first_pitch);
  list(line.out, rows, split.second_pitch);
  line.operations.emplace_back(std::move(split));
  return line;
}

// Bluestein's method: jk = (j² + k² - (k - j)²) / 2, so the DFT is a convolution with a chirp,
// which may be padded to any length.
template <class Real>
Line<Real> Dfts<Real>::as_convolution(std::int64_t n, bool is_split) {
  const std::int64_t padded = fast_length(2 * n - 2, vectors_.registers);
  checked_size(8 * padded);  // Before anything that large is planned.
  const Shared& dft = plan(padded, is_split);
  const Place second = round_up(dft->size, 128 / sizeof(Real));
  Line<Real> line{.in = {dft->in.begin(), dft->in.begin() + 2 * n},
                  .size = checked_size(std::int64_t{second} + dft->size),
                  .work = 2 * dft->work};

  const Roots roots(2 * n);
  std::vector<Exact> filter(padded);
  Products<Real> before;
  Products<Real> after;
  before.terms.reserve(n);
  after.terms.reserve(n);
  for (std::int64_t j = 0; j < n; ++j) {
    const Exact chirp = roots(j * j % (2 * n));
    const std::int64_t mirrored = j == 0 ? 0 : padded - j;
    filter[j] = filter[mirrored] = scaled(conjugate(chirp), 1.0L / padded);
    const Place result = second + dft->out[2 * mirrored];  // Which makes that DFT an inverse.
    before.terms.push_back({dft->in[2 * j], dft->in[2 * j], rounded<Real>(chirp)});
    after.terms.push_back({result, result, rounded<Real>(chirp)});
    add_complex(line.out, result);
  }
  Products<Real> between;
  between.terms.reserve(padded);
  for (const Complex<Real>& mode : modes_of(filter, is_split)) {
    const std::size_t k = between.terms.size();
    between.terms.push_back({dft->out[2 * k], second + dft->in[2 * k], mode});
  }

  line.operations.emplace_back(std::move(before));
  line.operations.emplace_back(Zeros{{dft->in.begin() + 2 * n, dft->in.end()}});
  line.operations.emplace_back(Repeat<Real>{dft});
  line.operations.emplace_back(std::move(between));
  line.operations.emplace_back(Repeat<Real>{dft, second});
  line.operations.emplace_back(std::move(after));
  return line;
}

// A long filter is transformed by the plan itself, which is less exact but far quicker.
template <class Real>
std::vector<Complex<Real>> Dfts<Real>::modes_of(const std::vector<Exact>& points, bool is_split) {
  const std::int64_t n = std::ssize(points);
  std::vector<Complex<Real>> modes;
  modes.reserve(n);
  if (!is_split) {
    for (const Exact& mode : exact_dft(points.data(), n, 1, Roots(n))) {
      modes.push_back(rounded<Real>(mode));
    }
    return modes;
  }
  const Line<Real>& dft = *plan(n, true);
  const device::Buffer memory = allocate_private(false, dft.size * sizeof(Real));
  auto* buffer = reinterpret_cast<Real*>(memory.get());
  for (std::int64_t j = 0; j < n; ++j) {
    buffer[dft.in[2 * j]] = static_cast<Real>(points[j].re);
    buffer[dft.in[2 * j + 1]] = static_cast<Real>(points[j].im);
  }
  vectors_.run_split(dft, buffer);
  for (std::int64_t k = 0; k < n; ++k) {
    modes.push_back({buffer[dft.out[2 * k]], buffer[dft.out[2 * k + 1]]});
  }
  return modes;
}

template class Dfts<float>;
template class Dfts<double>;

}  // namespace gridloom::kernels::host_fft
