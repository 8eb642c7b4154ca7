// The host's engine, which is a library of its own because of FFTW's licence.
#include "kernels/engine.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "geometry/boxes.hpp"
#include "kernels/fftw/plan.hpp"
#include "kernels/host/cache_line.hpp"

namespace gridloom::kernels {
namespace {

/// The fastest of the axes along which a block has several lines, or else `axis` itself.
int neighbour_axis(const TypedView& block, int axis) {
  int across = axis;
  for (int a = 0; a < block.extents.size(); ++a) {
    if (a == axis || block.extents[a] == 1) continue;
    if (across == axis || block.strides[a] < block.strides[across]) across = a;
  }
  return across;
}

/// Whether strips that are `width` lines wide all start as aligned as the block does.
bool keeps_alignment(const TypedView& block, int axis, int across, std::int64_t width) {
  for (int a = 0; a < block.extents.size(); ++a) {
    const std::int64_t step = block.strides[a] * block.element_bytes() * (a == across ? width : 1);
    if (a != axis && block.extents[a] > 1 && step % Kernel::alignment != 0) return false;
  }
  return true;
}

/// Hands FFTW a few lines at a time. It plans those better than a whole tile. And its order of
/// reading defeats the hardware's prefetching, which would double the time for lines in memory.
class Strips final : public Kernel {
 public:
  Strips(const Operation& operation, int across, std::int64_t width, bool measure) {
    const int axis = operation.axes[0];
    Extents counts = operation.from.extents;
    counts[across] = (counts[across] + width - 1) / width;
    counts[axis] = 1;
    for_each_cell(geometry::whole(counts), [&](Extents cell) {
      cell[across] *= width;
      const std::int64_t lines = std::min(width, operation.from.extents[across] - cell[across]);
      std::unique_ptr<Kernel>& plan = plans_[lines == width ? 0 : 1];
      if (!plan) plan = plan_with_fftw(narrowed(operation, across, lines), measure);
      strips_.push_back({plan.get(), operation.from.offset_of(cell), operation.to.offset_of(cell)});
    });
    if (!operation.reads_array) return;
    line_bytes_ = operation.from.extents[axis] * operation.from.element_bytes();
    line_stride_ = operation.from.strides[across] * operation.from.element_bytes();
    prefetched_lines_ = width;
  }

  void run(const std::byte* from, std::byte* to, Stream stream) const override {
    constexpr std::size_t lead = 2;
    for (std::size_t s = 0; s < lead; ++s) prefetch(from, s);
    for (std::size_t s = 0; s < strips_.size(); ++s) {
      prefetch(from, s + lead);
      strips_[s].plan->run(from + strips_[s].from, to + strips_[s].to, stream);
    }
  }

 private:
  struct Strip {
    const Kernel* plan;
    std::int64_t from;
    std::int64_t to;
  };

  static Operation narrowed(Operation operation, int across, std::int64_t lines) {
    for (int a = 0; a < operation.from.extents.size(); ++a) {
      if (a == operation.axes[0]) continue;
      operation.from.extents[a] = operation.to.extents[a] = a == across ? lines : 1;
    }
    return operation;
  }

  [[gnu::always_inline]] void prefetch(const std::byte* from, std::size_t strip) const {
    if (strip >= strips_.size()) return;
    for (std::int64_t line = 0; line < prefetched_lines_; ++line) {
      for (std::int64_t at = 0; at < line_bytes_; at += kernels::line_bytes) {
        kernels::prefetch(from, strips_[strip].from + line * line_stride_ + at);
      }
    }
  }

  std::array<std::unique_ptr<Kernel>, 2> plans_;
  std::vector<Strip> strips_;
  std::int64_t prefetched_lines_ = 0;
  std::int64_t line_bytes_ = 0;
  std::int64_t line_stride_ = 0;
};

/// Works on a tile's buffer, whose padding may be scaled too.
template <class Real>
class Scale final : public Kernel {
 public:
  explicit Scale(const Operation& operation)
      : count_(operation.to.bytes() / sizeof(Real)), factor_(static_cast<Real>(operation.factor)) {}

  void run(const std::byte* /*from*/, std::byte* to, Stream /*stream*/) const override {
    multiply(reinterpret_cast<Real*>(to), count_, factor_);
  }

 private:
  static void multiply(Real* values, std::int64_t count, Real factor) {
    for (std::int64_t i = 0; i < count; ++i) values[i] *= factor;
  }

  std::int64_t count_;
  Real factor_;
};

/// Multiplies `operation.part`, which is a few cells of a tile.
template <class Real>
class ScalePart final : public Kernel {
 public:
  explicit ScalePart(const Operation& operation) : factor_(static_cast<Real>(operation.factor)) {
    for_each_cell(operation.part.value_or(Box{}), [&](const Extents& cell) {
      const std::int64_t first = operation.to.offset_of(cell) / sizeof(Real);
      places_.push_back(first);
      if (operation.to.is_complex) places_.push_back(first + 1);
    });
  }

  void run(const std::byte* /*from*/, std::byte* to, Stream /*stream*/) const override {
    for (const std::int64_t place : places_) reinterpret_cast<Real*>(to)[place] *= factor_;
  }

 private:
  Real factor_;
  std::vector<std::int64_t> places_;
};

template <class Real>
std::unique_ptr<Kernel> plan_scaling(const Operation& operation) {
  if (operation.part) return std::make_unique<ScalePart<Real>>(operation);
  return std::make_unique<Scale<Real>>(operation);
}

class FftwEngine final : public Engine {
 public:
  explicit FftwEngine(bool measure) : measure_(measure) {}

  [[nodiscard]] int most_axes() const override { return 1; }

  std::unique_ptr<Kernel> plan(const Operation& operation) override {
    const TypedView& from = operation.from;
    if (operation.axes.empty()) {
      return from.real_bytes == sizeof(float) ? plan_scaling<float>(operation)
                                              : plan_scaling<double>(operation);
    }
    // Only contiguous lines are read from memory at speed, and only a copy can stream its stores.
    const int axis = operation.axes[0];
    const bool is_contiguous = from.strides[axis] == 1;
    if (operation.writes_array || (operation.reads_array && !is_contiguous)) return nullptr;

    const int across = neighbour_axis(from, axis);
    const std::int64_t line_bytes = from.extents[axis] * from.element_bytes();
    // From memory, a page at a time. In the cache, enough columns to use whole lines of it.
    std::int64_t width = operation.reads_array ? std::max<std::int64_t>(4096 / line_bytes, 1) : 16;
    const auto is_aligned = [&] {
      return keeps_alignment(from, axis, across, width) &&
             keeps_alignment(operation.to, axis, across, width);
    };
    if (!is_aligned()) width = (width + 3) / 4 * 4;
    if (across == axis || !is_aligned()) return plan_with_fftw(operation, measure_);
    return std::make_unique<Strips>(operation, across, width, measure_);
  }

 private:
  bool measure_;
};

}  // namespace
}  // namespace gridloom::kernels

gridloom::detail::FftState* gridloom::detail::plan_fft(const Context& context, const Layout& field,
                                                       FftTypes types, const FftOptions& options) {
  const kernels::MakeEngine make = [](bool measure) -> std::unique_ptr<kernels::Engine> {
    return std::make_unique<kernels::FftwEngine>(measure);
  };
  return kernels::plan_with(make, context, field, types, options);
}
