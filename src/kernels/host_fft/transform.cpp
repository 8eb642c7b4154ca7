// The host's transforms: which thread does which lines, and their way to their owners.
#include "kernels/host_fft/transform.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "geometry/boxes.hpp"
#include "kernels/fft/stores.hpp"
#include "kernels/host/host_copy.hpp"
#include "kernels/host_fft/convolution.hpp"
#include "kernels/host_fft/dft.hpp"
#include "kernels/host_fft/tiling.hpp"
#include "kernels/private_memory.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::host_fft {
namespace {

using geometry::View;

/// Prefetching a smaller plane from a cache costs more than it saves.
constexpr std::int64_t most_cached_plane = 4 * mib;

/// The bytes of each kind of buffer that the steps of a plan need.
struct Needs {
  std::int64_t vectors = 0;
  std::int64_t strip = 0;
  std::int64_t plane = 0;
  std::int64_t shared_plane = 0;
};

/// What one thread works with.
struct alignas(2 * line_bytes) Worker {
  std::byte* vectors = nullptr;
  std::byte* strip = nullptr;
  std::byte* plane = nullptr;
  std::byte* shared_plane = nullptr;
  Prefetcher prefetcher;
};

/// Memory, and where the cell with global coordinates 0 would lie in it.
struct Cells {
  std::byte* data;
  View view;
};

View from_origin(const View& view, const Extents& corner) {
  return view.at(geometry::negated(corner));
}

Box with_length(Box lines, int axis, std::int64_t length) {
  lines.hi[axis] = lines.lo[axis] + length;
  return lines;
}

/// A strip is too short to prefetch its targets for, so arrays are streamed from a quarter of the
/// usual size.
Stores kind_of(const Store& store) {
  return stores_for(store.bytes_per_call * (store.target == Target::slice_buffer ? 1 : 4));
}

template <class Real>
class HostTransform final : public Transform {
 public:
  struct Shared {
    const Vectors<Real>& vectors;
    ThreadPool& pool;
    std::vector<Worker>& workers;
    const Multiplier& multiplier;
  };

  /// What a step needs that multiplies its lines.
  struct Middle {
    Convolution<Real> lines;
    TermFinder<Real> terms;
  };

  HostTransform(const Shared& shared, const schedule::Step& step, const schedule::Slice& slice,
                Tiling tiling, std::vector<const Line<Real>*> lines, const Middle* middle,
                std::vector<Store> stores)
      : shared_(shared),
        tiling_(std::move(tiling)),
        tiles_(slice.cells, tiling_.tile, tiling_.tile_order,
               tiling_.sweeps.size() == 1 ? tiling_.sweeps[0].lanes : 1),
        lines_(std::move(lines)),
        middle_(middle),
        factor_(step.arithmetic.factor * (middle ? middle->lines.backward->factor : 1)),
        source_(from_origin(step.from.view(slice.cells), slice.cells.lo)),
        prefetches_(step.from.size() * step.element_bytes > 512 * kib),
        stores_(std::move(stores)) {
    for (Store& store : stores_) store.view = from_origin(store.view, store.cells.lo);
    const Sweep& last = tiling_.sweeps.back();
    const Extents& strides = stores_[0].view.strides;
    stores_directly_ = stores_.size() == 1 && kind_of(stores_[0]) == Stores::cached &&
                       (strides[last.axis] == 1 || strides[last.order[0]] == 1);
  }

  [[nodiscard]] std::size_t waves() const override {
    if (tiling_.shares_tiles) return tiles_.count();
    return divide_up(tiles_.count(), tiling_.tiles_per_wave * shared_.pool.size());
  }

  void run(std::size_t wave, const std::byte* source,
           std::span<std::byte* const> targets) const override {
    const Call call{{const_cast<std::byte*>(source), source_}, targets};
    if (tiling_.shares_tiles) {
      for (const int s : {0, 1}) {
        on_all_threads([&](int thread) {
          sweep(s, call, tiles_[wave], {thread, shared_.pool.size()}, std::nullopt,
                shared_.workers[thread]);
        });
      }
      return;
    }
    on_all_threads([&](int thread) {
      Worker& worker = shared_.workers[thread];
      const std::int64_t share = tiling_.tiles_per_wave;
      const std::int64_t first = (wave * shared_.pool.size() + thread) * share;
      for (std::int64_t t = first; t < std::min(first + share, tiles_.count()); ++t) {
        const std::int64_t next =
            t + 1 < first + share ? t + 1 : first + share * shared_.pool.size();
        const Box tile = tiles_[t];
        if (lines_.size() == 2) sweep(0, call, tile, {}, std::nullopt, worker);
        sweep(lines_.size() - 1, call, tile, {},
              next < tiles_.count() ? std::optional(tiles_[next]) : std::nullopt, worker);
      }
    });
  }

 private:
  struct Call {
    Cells source;
    std::span<std::byte* const> targets;
  };

  /// One of so many near-equal parts of a sweep's bands.
  struct Share {
    int index = 0;
    int count = 1;
  };

  template <class Job>
  void on_all_threads(const Job& job) const {
    shared_.pool.size() == 1 ? job(0) : shared_.pool.run(job);
  }

  [[nodiscard]] Parts bands_of(const Sweep& sweep, const Box& tile) const {
    return {tiling_.lines_of(sweep, tile), sweep.band, sweep.order, sweep.lanes};
  }

  /// Does sweep `s` on `tile`. While a band is transformed the next is prefetched, at the end that
  /// of `next_tile`.
  void sweep(std::size_t s, const Call& call, const Box& tile, Share share,
             const std::optional<Box>& next_tile, Worker& worker) const {
    const Sweep& sweep = tiling_.sweeps[s];
    const Line<Real>& line = *lines_[s];
    const std::int64_t work = line.work + (sweep.kind_back ? middle_->lines.backward->work : 0);
    const auto work_of = [&](const Box& lines) { return lines.volume() * work / sweep.lanes; };
    const Cells plane{tiling_.shares_tiles ? worker.shared_plane : worker.plane,
                      from_origin({0, tiling_.plane_strides}, tile.lo)};
    const Cells& from = s == 0 ? call.source : plane;
    const Parts bands = bands_of(sweep, tile);
    const std::int64_t end = bands.count() * (share.index + 1) / share.count;
    for (std::int64_t b = bands.count() * share.index / share.count; b < end; ++b) {
      const Box band = bands[b];
      if (sweep.kind_back && prefetches_) middle_->terms.prefetch_values(shared_.multiplier, band);
      if (b + 1 < end) {
        if (s == 0 || tiling_.plane_bytes > most_cached_plane)
          prefetch(sweep, bands[b + 1], from, work_of(band), worker);
      } else if (next_tile) {
        const Sweep& first = tiling_.sweeps[0];
        prefetch(first, bands_of(first, *next_tile)[0], call.source, work_of(band), worker);
      }
      if (s + 1 < lines_.size()) {
        transform_strip(sweep, line, 1, band, from, plane, worker);
        continue;
      }
      if (stores_directly_) {
        const Cells only{call.targets[stores_[0].target], stores_[0].view};
        transform_strip(sweep, line, factor_, band, from, only, worker);
        continue;
      }
      const Parts strips(band, sweep.strip, sweep.order, sweep.lanes);
      for (std::int64_t i = 0; i < strips.count(); ++i) {
        const Box strip = strips[i];
        const Cells buffer{worker.strip, from_origin({0, tiling_.strip_strides}, strip.lo)};
        transform_strip(sweep, line, factor_, strip, from, buffer, worker);
        store(with_length(strip, sweep.axis, sweep.to.length), buffer, call.targets);
      }
    }
  }

  void prefetch(const Sweep& sweep, const Box& band, const Cells& from, std::int64_t work,
                Worker& worker) const {
    if (!prefetches_ || sweep.kind.is_split) return;
    const View view = from.view.at(band.lo);
    worker.prefetcher.start(reduce({with_length(band, sweep.axis, sweep.from.length).extents(),
                                    view, view, sweep.from.parts * std::int64_t{sizeof(Real)}}),
                            from.data, work);
  }

  /// Fills the lanes with the lines of `strip` again and again. Here `Loops` counts real numbers.
  void transform_strip(const Sweep& sweep, const Line<Real>& line, double factor, const Box& strip,
                       const Cells& from, const Cells& to, Worker& worker) const {
    const auto lanes_in = [&](const Cells& cells, int parts) {
      return Lanes<Real>{
          reinterpret_cast<Real*>(cells.data) + cells.view.at(strip.lo).offset * parts,
          {},
          cells.view.strides[sweep.axis] * parts,
          parts};
    };
    Lanes<Real> in = lanes_in(from, sweep.from.parts);
    Lanes<Real> out = lanes_in(to, sweep.to.parts);
    const Vectors<Real>& code = shared_.vectors;
    const auto scale = static_cast<Real>(factor * line.factor);
    auto* const buffer = reinterpret_cast<Real*>(worker.vectors);
    const auto run_lanes = [&](std::int64_t first_line) {
      if (!sweep.kind_back) {
        const auto transform = sweep.kind.is_split ? code.transform_split : code.transform;
        return transform(line, in, out, scale, buffer, worker.prefetcher);
      }
      const auto convolve = sweep.kind.is_split ? code.convolve_split : code.convolve;
      convolve(middle_->lines,
               middle_->terms.find(shared_.multiplier, strip, sweep.order, first_line, sweep.lanes),
               in, out, scale, buffer, worker.prefetcher);
    };

    Loops lines;
    for (const int axis : sweep.order) {
      lines.loops[lines.depth++] = {strip.extent(axis), from.view.strides[axis] * in.parts,
                                    to.view.strides[axis] * out.parts};
    }
    const int lanes = sweep.lanes;
    const Loops::Loop& row = lines.loops[0];
    if (row.count % lanes == 0 || (sweep.keeps_to_rows && row.count > lanes)) {
      for (int lane = 0; lane < lanes; ++lane) {
        in.starts[lane] = lane * row.from_stride;
        out.starts[lane] = lane * row.to_stride;
      }
      in.are_adjacent = row.from_stride == in.parts;
      out.are_adjacent = row.to_stride == out.parts;
      Real* const source = in.data;
      Real* const target = out.data;
      Odometer rows(lines, 1);
      std::int64_t done = 0;
      do {
        for (std::int64_t next = 0; next < row.count; next += lanes) {
          const std::int64_t first = std::min(next, row.count - lanes);  // The last may overlap.
          in.data = source + rows.from() + first * row.from_stride;
          out.data = target + rows.to() + first * row.to_stride;
          run_lanes(done + first);
        }
        done += row.count;
      } while (rows.advance());
      return;
    }
    Odometer each(lines, 0);
    for (std::int64_t first = 0, left = strip.volume(); left > 0; first += lanes) {
      in.are_adjacent = out.are_adjacent = true;
      for (int lane = 0; lane < lanes; ++lane) {
        in.starts[lane] = each.from();
        out.starts[lane] = each.to();
        in.are_adjacent &= each.from() == in.starts[0] + lane * in.parts;
        out.are_adjacent &= each.to() == out.starts[0] + lane * out.parts;
        if (--left > 0) each.advance();
      }
      run_lanes(first);
    }
  }

  void store(const Box& cells, const Cells& buffer, std::span<std::byte* const> targets) const {
    const std::int64_t cell_bytes = tiling_.sweeps.back().to.parts * sizeof(Real);
    for (const Store& store : stores_) {
      const Box common = geometry::intersection(cells, store.cells);
      if (common.empty()) continue;
      const Shape shape{common.extents(), buffer.view.at(common.lo), store.view.at(common.lo),
                        cell_bytes};
      HostCopy(shape, kind_of(store)).run(buffer.data, targets[store.target]);
    }
  }

  Shared shared_;
  Tiling tiling_;
  Parts tiles_;
  std::vector<const Line<Real>*> lines_;  ///< By sweep.
  const Middle* middle_;                  ///< Or null.
  double factor_;
  View source_;
  bool prefetches_;
  std::vector<Store> stores_;  ///< Their views count from the origin.
  /// Whether the one target stays cached and suits the lanes, so that strips need no buffer.
  bool stores_directly_ = false;
};

class NoTransform final : public Transform {
 public:
  [[nodiscard]] std::size_t waves() const override { return 0; }
  void run(std::size_t, const std::byte*, std::span<std::byte* const>) const override {}
};

/// Each thread holds a vector of lines. Where the widest would take well over the plan's spare
/// memory, narrower ones are about as fast, and the plan stays small beside the field.
template <class Real>
const Vectors<Real>& choose_vectors(const schedule::FftProblem& problem, int threads) {
  const Vectors<Real>& widest = dispatch_vectors<Real>();
  const auto is_too_large = [&](int axis) {
    const std::int64_t bytes =
        problem.all_modes(axis) * problem.element_bytes(problem.types.is_spectrum_complex);
    return problem.extents()[axis] <= longest_unsplit &&
           bytes * widest.lanes * threads > problem.spare_bytes() * 3 / 2;
  };
  // The bits depend on the instruction set.
  const bool is_narrow = !problem.reproducible && std::ranges::any_of(problem.axes, is_too_large);
  return is_narrow ? dispatch_narrow_vectors<Real>() : widest;
}

template <class Real>
class HostTransforms final : public Transforms {
 public:
  HostTransforms(schedule::FftProblem problem, std::int64_t slice_bytes, ThreadPool& pool)
      : problem_(std::move(problem)),
        slice_bytes_(slice_bytes),
        pool_(pool),
        workers_(pool.size()) {}

  std::unique_ptr<Transform> plan(const schedule::Step& step,
                                  const schedule::Slice& slice) override {
    if (slice.cells.empty()) return std::make_unique<NoTransform>();
    Tiling tiling =
        choose_tiling(problem_, step, slice.cells, {vectors_.lanes, pool_.size(), slice_bytes_});
    std::vector<Store> stores = stores_of(step, slice);
    std::vector<const Line<Real>*> lines;
    for (const Sweep& sweep : tiling.sweeps) {
      lines.push_back(&line_for(sweep.kind));
      if (sweep.kind_back && !middle_) {
        middle_ = {
            plan_convolution(*lines.back(), line_for(*sweep.kind_back), sweep.kind.yields_complex),
            {problem_, step}};
      }
      const std::int64_t size = sweep.kind_back ? middle_->lines.size : lines.back()->size;
      raise_to(needs_.vectors, size * sweep.lanes * problem_.types.real_bytes);
    }
    const auto* middle = tiling.sweeps[0].kind_back ? &*middle_ : nullptr;
    raise_to(needs_.strip, tiling.strip_bytes);
    raise_to(tiling.shares_tiles ? needs_.shared_plane : needs_.plane, tiling.plane_bytes);
    return std::make_unique<HostTransform<Real>>(
        typename HostTransform<Real>::Shared{vectors_, pool_, workers_, multiplier}, step, slice,
        std::move(tiling), std::move(lines), middle, std::move(stores));
  }

  std::int64_t allocate() override {
    const auto aligned = [](std::int64_t bytes) { return round_up(bytes, 2 * line_bytes); };
    const std::int64_t bytes =
        aligned(needs_.shared_plane) +
        pool_.size() * (aligned(needs_.vectors) + aligned(needs_.strip) + aligned(needs_.plane));
    memory_ = allocate_private(false, bytes);
    std::byte* next = memory_.get();
    const auto take = [&](std::int64_t size) { return std::exchange(next, next + aligned(size)); };
    std::byte* const shared_plane = take(needs_.shared_plane);
    for (Worker& worker : workers_) {
      worker.vectors = take(needs_.vectors);
      worker.strip = take(needs_.strip);
      worker.plane = take(needs_.plane);
      worker.shared_plane = shared_plane;
    }
    return bytes;
  }

 private:
  const Line<Real>& line_for(const LineKind& kind) {
    if (!lines_.contains(kind)) lines_.emplace(kind, dfts_.line_for(kind));
    return lines_.at(kind);
  }

  schedule::FftProblem problem_;
  std::int64_t slice_bytes_;
  ThreadPool& pool_;
  const Vectors<Real>& vectors_ = choose_vectors<Real>(problem_, pool_.size());
  Dfts<Real> dfts_{vectors_};
  std::map<LineKind, Line<Real>> lines_;
  std::optional<typename HostTransform<Real>::Middle> middle_;  ///< Its slices share it.
  Needs needs_;
  device::Buffer memory_;
  std::vector<Worker> workers_;
};

}  // namespace
}  // namespace gridloom::kernels::host_fft

namespace gridloom::kernels {

std::unique_ptr<Transforms> make_host_transforms(const schedule::FftProblem& problem,
                                                 std::int64_t slice_bytes, ThreadPool& pool) {
  if (problem.types.real_bytes == sizeof(float)) {
    return std::make_unique<host_fft::HostTransforms<float>>(problem, slice_bytes, pool);
  }
  return std::make_unique<host_fft::HostTransforms<double>>(problem, slice_bytes, pool);
}

}  // namespace gridloom::kernels
