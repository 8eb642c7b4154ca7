// The stand-in's FFT library: direct sums, with even lengths halved first. It is as strict as
// cuFFT's documentation, and spoils whatever that allows cuFFT to overwrite.
#include "device/fft.hpp"

#include <complex>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <numbers>
#include <vector>

#include "device/runtime.hpp"
#include "standin/streams.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

using Complex = std::complex<double>;

Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// The transform of the `n` values that lie `stride` apart. The roots are those of a multiple of
/// `n`.
void sum(const Complex* values, std::int64_t stride, std::int64_t n,
         const std::vector<Complex>& roots, std::int64_t root_stride, Complex* sums) {
  if (n % 2 == 1 || n == 2) {
    for (std::int64_t k = 0; k < n; ++k) {
      sums[k] = values[0];
      for (std::int64_t j = 1, power = k; j < n; ++j, power += power + k < n ? k : k - n) {
        sums[k] += times(values[j * stride], roots[power * root_stride]);
      }
    }
    return;
  }
  const std::int64_t half = n / 2;
  sum(values, 2 * stride, half, roots, 2 * root_stride, sums);
  sum(values + stride, 2 * stride, half, roots, 2 * root_stride, sums + half);
  for (std::int64_t k = 0; k < half; ++k) {
    const Complex odd = times(sums[half + k], roots[k * root_stride]);
    sums[half + k] = sums[k] - odd;
    sums[k] += odd;
  }
}

void transform_line(Complex* values, std::int64_t stride, const std::vector<Complex>& roots) {
  const auto n = std::ssize(roots);
  if (n == 1) return;
  std::vector<Complex> sums(n);
  sum(values, stride, n, roots, 1, sums.data());
  for (std::int64_t k = 0; k < n; ++k) values[k * stride] = sums[k];
}

std::vector<Complex> roots_of_unity(std::int64_t n, double sign) {
  std::vector<Complex> roots(n);
  for (std::int64_t k = 0; k < n; ++k)
    roots[k] = std::polar(1.0, sign * 2 * std::numbers::pi * k / n);
  return roots;
}

template <class Real>
void transform(const FftBatch& batch, Real* from, Real* to) {
  const std::int64_t n = batch.lengths[0];
  const std::int64_t columns = batch.lengths[1];
  const std::int64_t layers = batch.lengths[2];
  const std::int64_t m = columns * layers;
  const bool from_real = batch.kind == FftBatch::from_real;
  const bool to_real = batch.kind == FftBatch::to_real;
  const double sign = batch.kind == FftBatch::forward || from_real ? -1 : 1;
  const std::vector<Complex> row_roots = roots_of_unity(n, sign);
  const std::vector<Complex> column_roots = roots_of_unity(columns, sign);
  const std::vector<Complex> layer_roots = roots_of_unity(layers, sign);
  std::vector<Complex> cells(n * m);
  for (std::int64_t b = 0; b < batch.count; ++b) {
    const auto each_cell = [&](const FftBatch::Side& side, std::int64_t length, const auto& visit) {
      for (std::int64_t j = 0; j < m; ++j) {
        for (std::int64_t i = 0; i < length; ++i) {
          visit(cells[j * n + i], b * side.distance + (j * side.row + i) * side.stride);
        }
      }
    };
    each_cell(batch.from, to_real ? n / 2 + 1 : n, [&](Complex& cell, std::int64_t at) {
      cell = from_real ? Complex(from[at]) : Complex(from[2 * at], from[2 * at + 1]);
      if (to_real) from[2 * at] = std::numeric_limits<Real>::quiet_NaN();
    });
    for (std::int64_t i = 0; i < n * layers; ++i) {
      transform_line(&cells[i / n * n * columns + i % n], n, column_roots);
    }
    for (std::int64_t i = 0; i < n * columns && layers > 1; ++i) {
      transform_line(&cells[i], n * columns, layer_roots);
    }
    for (std::int64_t j = 0; j < m; ++j) {
      Complex* row = &cells[j * n];
      for (std::int64_t i = n / 2 + 1; to_real && i < n; ++i) row[i] = std::conj(row[n - i]);
      transform_line(row, 1, row_roots);
    }
    each_cell(batch.to, from_real ? n / 2 + 1 : n, [&](const Complex& cell, std::int64_t at) {
      to[to_real ? at : 2 * at] = static_cast<Real>(cell.real());
      if (!to_real) to[2 * at + 1] = static_cast<Real>(cell.imag());
    });
  }
}

class PlainSums final : public FftLaunch {
 public:
  explicit PlainSums(const FftBatch& batch) : batch_(batch) {}

  [[nodiscard]] std::int64_t work_bytes() const override { return 256; }
  void use_work(std::byte* work) override { work_ = work; }

  void run(const std::byte* from, std::byte* to, Stream stream) const override {
    const bool is_complex = batch_.kind == FftBatch::forward || batch_.kind == FftBatch::backward;
    const auto is_usable = [&](const std::byte* address) {
      return reinterpret_cast<std::uintptr_t>(address) % (2 * batch_.real_bytes) == 0 &&
             locate(address).kind != Location::host;
    };
    if (!is_usable(from) || !is_usable(to) || !is_usable(work_) || (from == to && !is_complex)) {
      fail(ErrorKind::system, "the stand-in FFT was given memory that cuFFT would not take");
    }
    if (std::getenv("GRIDLOOM_STANDIN_FFT_FAILS") != nullptr) {
      fail(ErrorKind::system, "the stand-in FFT was told to fail");
    }
    standin::enqueue(stream, [batch = batch_, in = const_cast<std::byte*>(from), to] {
      if (batch.real_bytes == sizeof(float)) {
        transform(batch, reinterpret_cast<float*>(in), reinterpret_cast<float*>(to));
      } else {
        transform(batch, reinterpret_cast<double*>(in), reinterpret_cast<double*>(to));
      }
    });
  }

 private:
  FftBatch batch_;
  std::byte* work_ = nullptr;
};

}  // namespace

std::unique_ptr<FftLaunch> plan_fft(const FftBatch& batch) {
  const auto least_row = [&](FftBatch::Kind halving) {
    return batch.kind == halving ? batch.lengths[0] / 2 + 1 : batch.lengths[0];
  };
  if (batch.count < 1 || batch.from.row < least_row(FftBatch::to_real) ||
      batch.to.row < least_row(FftBatch::from_real)) {
    fail(ErrorKind::system, "the stand-in FFT was given sizes that cuFFT would not take");
  }
  return std::make_unique<PlainSums>(batch);
}

}  // namespace gridloom::device
