// The GPU's engine: the vendor's library wherever a block is one batch of it, and one kernel more.
#include "kernels/cufft/engine.hpp"

#include <complex>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "device/fft.hpp"
#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"
#include "kernels/cufft/pointwise.hpp"
#include "kernels/gpu/tasks.hpp"
#include "schedule/fft_problem.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {
namespace {

using cufft::Pointwise;
using device::FftBatch;
using schedule::contains;

/// How `block` lies along `axes`, if the library can be told so.
std::optional<FftBatch::Side> side_of(const TypedView& block, const AxisList<int>& axes) {
  FftBatch::Side side{block.strides[axes[0]], block.extents[axes[0]], 1};
  if (axes.size() == 1) return side;
  const std::int64_t rows = block.strides[axes[1]];
  if (rows % side.stride != 0 || rows / side.stride < side.row) return std::nullopt;
  side.row = rows / side.stride;
  return side;
}

std::optional<FftBatch> batch_of(const Operation& operation) {
  const TypedView& from = operation.from;
  const TypedView& to = operation.to;
  AxisList<int> axes = operation.axes;
  if (axes.size() == 2 && from.extents[axes[1]] == 1) axes = {axes[0]};
  const auto from_side = side_of(from, axes);
  const auto to_side = side_of(to, axes);
  if (!from_side || !to_side) return std::nullopt;

  FftBatch batch{operation.is_forward ? FftBatch::forward : FftBatch::backward,
                 from.real_bytes,
                 axes.size(),
                 {1, 1, 1},
                 1,
                 *from_side,
                 *to_side};
  if (!from.is_complex) batch.kind = FftBatch::from_real;
  if (!to.is_complex) batch.kind = FftBatch::to_real;
  for (int i = 0; i < axes.size(); ++i) {
    batch.lengths[i] = std::max(from.extents[axes[i]], to.extents[axes[i]]);
  }
  // All other axes must run on as one.
  batch.from.distance = geometry::reach(from.extents, from.view());
  batch.to.distance = geometry::reach(to.extents, to.view());
  for (const int axis : geometry::order_of(from.view())) {
    if (contains(axes, axis) || from.extents[axis] == 1) continue;
    if (batch.count == 1) {
      batch.from.distance = from.strides[axis];
      batch.to.distance = to.strides[axis];
    } else if (from.strides[axis] != batch.count * batch.from.distance ||
               to.strides[axis] != batch.count * batch.to.distance) {
      return std::nullopt;
    }
    batch.count *= from.extents[axis];
  }
  return batch;
}

/// A real transform is trusted with an array only where that has no gaps: it may take its output
/// for scratch, and read pairs of numbers at once.
bool is_safe_on_arrays(const Operation& operation) {
  const auto is_dense = [](const TypedView& block) {
    return block.bytes() == geometry::whole(block.extents).volume() * block.element_bytes();
  };
  if (!operation.from.is_complex) return !operation.reads_array || is_dense(operation.from);
  if (operation.to.is_complex) return true;
  return !operation.preserves && (!operation.writes_array || is_dense(operation.to));
}

/// `block` as lines along `axis`. All blocks of one size number their lines alike.
cufft::Lines lines_of(const TypedView& block, int axis, const Order& order) {
  const int parts = block.is_complex ? 2 : 1;
  cufft::Lines lines{block.extents[axis], parts * block.strides[axis]};
  const auto add_loop = [&](std::int64_t extent, std::int64_t stride) {
    if (extent == 1) return;
    lines.extents[lines.depth] = extent;
    lines.strides[lines.depth++] = stride;
    lines.count *= extent;
  };
  add_loop(parts, 1);
  for (const int a : order) {
    if (a != axis) add_loop(block.extents[a], parts * block.strides[a]);
  }
  if (lines.count * lines.length >= 4 * gib - mib) {
    fail(ErrorKind::unsupported, "a tile of {} cells is too large for a GPU",
         gridloom::to_string(block.extents));
  }
  return lines;
}

template <class Real>
device::Buffer upload_twiddles(std::int64_t n) {
  std::vector<std::complex<Real>> twiddles;
  twiddles.reserve(n);
  for (std::int64_t k = 0; k < n; ++k) {
    twiddles.emplace_back(std::polar(1.0, -std::numbers::pi * k / (2.0 * n)));
  }
  return gpu::upload(twiddles.data(), twiddles.size() * sizeof(twiddles[0]));
}

class Fourier final : public Kernel {
 public:
  explicit Fourier(const device::FftLaunch& launch) : launch_(launch) {}
  void run(const std::byte* from, std::byte* to, Stream stream) const override {
    launch_.run(from, to, stream);
  }

 private:
  const device::FftLaunch& launch_;
};

class Scale final : public Kernel {
 public:
  explicit Scale(const Operation& operation) {
    TypedView block = operation.to;
    if (operation.part) {
      offset_ = block.offset_of(operation.part->lo);
      block.extents = operation.part->extents();
    }
    const Order order = geometry::order_of(block.view());
    work_ = {Pointwise::scale, block.real_bytes, false, operation.factor,
             lines_of(block, order[0], order)};
  }

  void run(const std::byte* /*from*/, std::byte* to, Stream stream) const override {
    Pointwise work = work_;
    work.data = to + offset_;
    cufft::launch(work, stream);
  }

 private:
  Pointwise work_;
  std::int64_t offset_ = 0;
};

class Trigonometric final : public Kernel {
 public:
  Trigonometric(const Pointwise& before, const Pointwise& after, const device::FftLaunch& fourier,
                const device::Buffer& packed)
      : before_(before),
        after_(after),
        fourier_(fourier),
        packed_(packed),
        twiddles_(before.real_bytes == sizeof(float)
                      ? upload_twiddles<float>(before.lines.length)
                      : upload_twiddles<double>(before.lines.length)) {}

  void run(const std::byte* from, std::byte* to, Stream stream) const override {
    launch(before_, const_cast<std::byte*>(from), stream);
    fourier_.run(packed_.get(), packed_.get(), stream);
    launch(after_, to, stream);
  }

 private:
  void launch(Pointwise work, std::byte* data, Stream stream) const {
    work.data = data;
    work.packed = packed_.get();
    work.twiddles = twiddles_.get();
    cufft::launch(work, stream);
  }

  Pointwise before_;
  Pointwise after_;
  const device::FftLaunch& fourier_;
  const device::Buffer& packed_;
  device::Buffer twiddles_;
};

class GpuEngine final : public Engine {
 public:
  GpuEngine() { cufft::load_kernels(); }

  std::unique_ptr<Kernel> plan(const Operation& operation) override {
    if (operation.axes.empty()) return std::make_unique<Scale>(operation);
    if (operation.basis != Basis::fourier) return plan_trigonometric(operation);
    const std::optional<FftBatch> batch = batch_of(operation);
    if (!batch || !is_safe_on_arrays(operation)) return nullptr;
    return std::make_unique<Fourier>(launch_for(*batch));
  }

  std::int64_t allocate() override {
    std::int64_t work_bytes = 0;
    for (const auto& [batch, launch] : launches_) {
      work_bytes = std::max(work_bytes, launch->work_bytes());
    }
    if (work_bytes > 0) work_ = device::allocate(work_bytes);
    if (packed_bytes_ > 0) packed_ = device::allocate(packed_bytes_);
    for (const auto& [batch, launch] : launches_) launch->use_work(work_.get());
    return work_bytes + packed_bytes_;
  }

 private:
  const device::FftLaunch& launch_for(const FftBatch& batch) {
    for (const auto& [known, launch] : launches_) {
      if (known == batch) return *launch;
    }
    return *launches_.emplace_back(batch, device::plan_fft(batch)).second;
  }

  std::unique_ptr<Kernel> plan_trigonometric(const Operation& operation) {
    const Basis basis =
        operation.is_forward ? operation.basis : schedule::inverse_of(operation.basis);
    const bool is_sine = basis == Basis::dst2 || basis == Basis::dst3;
    const bool is_type_2 = basis == Basis::dct2 || basis == Basis::dst2;
    const Order order = geometry::order_of(operation.from.view());
    const auto step = [&](Pointwise::Step which, const TypedView& block) {
      return Pointwise{which, block.real_bytes, is_sine, 1,
                       lines_of(block, operation.axes[0], order)};
    };
    const Pointwise before = step(is_type_2 ? Pointwise::fold : Pointwise::untwist, operation.from);
    const Pointwise after = step(is_type_2 ? Pointwise::twist : Pointwise::unfold, operation.to);

    const std::int64_t n = before.lines.length;
    const FftBatch batch{is_type_2 ? FftBatch::forward : FftBatch::backward,
                         before.real_bytes,
                         1,
                         {n, 1, 1},
                         divide_up(before.lines.count, 2),
                         {1, n, n},
                         {1, n, n}};
    packed_bytes_ = std::max(packed_bytes_, batch.count * n * 2 * batch.real_bytes);
    return std::make_unique<Trigonometric>(before, after, launch_for(batch), packed_);
  }

  std::vector<std::pair<FftBatch, std::unique_ptr<device::FftLaunch>>> launches_;
  device::Buffer work_;
  std::int64_t packed_bytes_ = 0;
  device::Buffer packed_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine() { return std::make_unique<GpuEngine>(); }

}  // namespace gridloom::kernels
