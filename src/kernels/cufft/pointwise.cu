#include <algorithm>
#include <kernel_dialect.hpp>

#include "kernels/cufft/pointwise.hpp"

namespace gridloom::kernels::cufft {
namespace {

constexpr int block_threads = 256;

template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real first;
  Real second;
};

/// Tiles are far smaller than 2^32 numbers, and narrow divisions are much the faster.
GRIDLOOM_DEVICE std::int64_t start_of(const Lines& lines, std::uint32_t line) {
  std::int64_t offset = 0;
  for (int loop = 0; loop < lines.depth; ++loop) {
    const auto extent = static_cast<std::uint32_t>(lines.extents[loop]);
    offset += line % extent * lines.strides[loop];
    line /= extent;
  }
  return offset;
}

/// Two neighbouring lines. Where there is no second, it reads as zeros.
template <class Real>
class TwoLines {
 public:
  GRIDLOOM_DEVICE TwoLines(const Pointwise& work, std::uint32_t pair)
      : first_(reinterpret_cast<Real*>(work.data) + start_of(work.lines, 2 * pair)),
        second_(2 * pair + 1 < work.lines.count
                    ? reinterpret_cast<Real*>(work.data) + start_of(work.lines, 2 * pair + 1)
                    : nullptr),
        stride_(work.lines.stride) {}

  [[nodiscard]] GRIDLOOM_DEVICE Pair<Real> load(std::int64_t cell, Real factor = 1) const {
    return {factor * first_[cell * stride_],
            second_ != nullptr ? factor * second_[cell * stride_] : Real{0}};
  }

  GRIDLOOM_DEVICE void store(std::int64_t cell, Pair<Real> value, Real factor = 1) const {
    first_[cell * stride_] = factor * value.first;
    if (second_ != nullptr) second_[cell * stride_] = factor * value.second;
  }

 private:
  Real* first_;
  Real* second_;
  std::int64_t stride_;
};

template <class Real>
GRIDLOOM_DEVICE void do_cell(const Pointwise& work, std::uint32_t pair, std::int64_t k) {
  const TwoLines<Real> lines(work, pair);
  if (work.step == Pointwise::scale) {
    return lines.store(k, lines.load(k, static_cast<Real>(work.factor)));
  }
  const std::int64_t n = work.lines.length;
  Pair<Real>* packed = reinterpret_cast<Pair<Real>*>(work.packed) + pair * n;
  const std::int64_t folded = k % 2 == 0 ? k / 2 : n - 1 - k / 2;
  const Real sign = work.is_sine && k % 2 != 0 ? -1 : 1;
  const auto mode = [&](std::int64_t m) { return work.is_sine ? n - 1 - m : m; };
  const auto [c, s] = reinterpret_cast<const Pair<Real>*>(work.twiddles)[k];

  if (work.step == Pointwise::fold) {
    packed[folded] = lines.load(k, sign);
  } else if (work.step == Pointwise::unfold) {
    lines.store(k, packed[folded], sign);
  } else if (work.step == Pointwise::twist) {  // w V[k] + conj(w) V[n - k], with w = c + is
    const Pair<Real> a = packed[k];
    const Pair<Real> b = packed[k == 0 ? 0 : n - k];
    lines.store(mode(k), {c * (a.first + b.first) - s * (a.second - b.second),
                          c * (a.second + b.second) + s * (a.first - b.first)});
  } else {  // conj(w) (X[k] - i X[n - k]), with X[n] = 0
    const Pair<Real> a = lines.load(mode(k));
    const Pair<Real> b = k == 0 ? Pair<Real>{0, 0} : lines.load(mode(n - k));
    const Pair<Real> z{a.first + b.second, a.second - b.first};
    packed[k] = {c * z.first + s * z.second, c * z.second - s * z.first};
  }
}

template <class Real>
GRIDLOOM_KERNEL(block_threads, 1)
void pointwise(GRIDLOOM_CONSTANT Pointwise work) {
  const auto length = static_cast<std::uint32_t>(work.lines.length);
  const auto pairs = static_cast<std::uint32_t>((work.lines.count + 1) / 2);
  device::each_thread<block_threads>([&](int thread) {
    const std::uint32_t cell = device::block_index() * block_threads + thread;
    if (cell / length < pairs) do_cell<Real>(work, cell / length, cell % length);
  });
}

}  // namespace

void load_kernels() {
  device::load_kernel(pointwise<float>);
  device::load_kernel(pointwise<double>);
}

void launch(const Pointwise& work, Stream stream) {
  const std::int64_t cells = (work.lines.count + 1) / 2 * work.lines.length;
  device::launch_kernel(work.real_bytes == sizeof(float) ? pointwise<float> : pointwise<double>,
                        static_cast<int>((cells + block_threads - 1) / block_threads),
                        block_threads, stream, work);
}

}  // namespace gridloom::kernels::cufft
