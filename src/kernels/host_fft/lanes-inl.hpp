// Moves lines between memory and the lanes of a buffer. vectors.cpp includes this once for each
// instruction set.
//
// Lines that lie side by side are loaded as they are, and contiguous lines are transposed in
// registers. Any others go number by number.

HWY_BEFORE_NAMESPACE();
namespace gridloom::kernels::host_fft::HWY_NAMESPACE {

using Places = std::span<const Place>;

template <int lanes, class Real>
void gather(const Lanes<Real>& from, Places places, Real* buffer) {
  const Real* cell = from.data;
  for (std::size_t j = 0; j < places.size(); j += from.parts, cell += from.stride) {
    for (int part = 0; part < from.parts; ++part) {
      Real* vector = buffer + std::size_t{places[j + part]} * lanes;
      for (int lane = 0; lane < lanes; ++lane) vector[lane] = cell[from.starts[lane] + part];
    }
  }
}

template <int lanes, class Real>
void scatter(const Real* buffer, Places places, Real factor, const Lanes<Real>& to) {
  Real* cell = to.data;
  for (std::size_t j = 0; j < places.size(); j += to.parts, cell += to.stride) {
    for (int part = 0; part < to.parts; ++part) {
      const Real* vector = buffer + std::size_t{places[j + part]} * lanes;
      for (int lane = 0; lane < lanes; ++lane) cell[to.starts[lane] + part] = vector[lane] * factor;
    }
  }
}

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

template <class Real>
using Vector = Real;

template <class Real>
constexpr int lanes = 1;

template <class Real>
void load(const Lanes<Real>& from, Places places, Real* buffer) {
  gather<1>(from, places, buffer);
}

template <class Real>
void store(const Real* buffer, Places places, Real factor, const Lanes<Real>& to) {
  scatter<1>(buffer, places, factor, to);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
using Tag = hn::ScalableTag<Real>;

template <class Real>
constexpr int lanes = hn::MaxLanes(Tag<Real>());

/// The compiler's own type, which generic arithmetic can use.
template <class Real>
struct VectorOf {
  using Type [[gnu::vector_size(lanes<Real> * sizeof(Real))]] = Real;
};

template <class Real>
using Vector = typename VectorOf<Real>::Type;

/// The numbers in a block of a vector, within which shuffles are cheap.
template <class Real>
constexpr int block_lanes = block_bytes / sizeof(Real);

template <class Real>
HWY_INLINE Real* at(Real* buffer, Place place) {
  return buffer + std::size_t{place} * lanes<std::remove_const_t<Real> >;
}

/// A vector whose blocks come from every `block_lanes`th of `rows`.
template <class D, class Real>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const Real* const* rows, std::size_t column) {
  constexpr int count = hn::MaxLanes(D());
  if constexpr (count == block_lanes<Real>) {
    return hn::LoadU(tag, rows[0] + column);
  } else {
    const hn::Half<D> half;
    return hn::Combine(tag, load_blocks(half, rows + count / 2, column),
                       load_blocks(half, rows, column));
  }
}

/// Reads a block's worth of columns from `column` on, each across all `rows`.
template <class Real>
HWY_INLINE void load_columns(const Real* const* rows, std::size_t column,
                             hn::Vec<Tag<Real> >* columns) {
  constexpr int n = block_lanes<Real>;
  const Tag<Real> tag;
  GRIDLOOM_UNROLL
  for (int i = 0; i < n; ++i) columns[i] = load_blocks(tag, rows + i, column);
  GRIDLOOM_UNROLL
  for (int shuffled = 1; shuffled < n; shuffled *= 2) {
    hn::Vec<Tag<Real> > mixed[n];
    GRIDLOOM_UNROLL
    for (int i = 0; i < n / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, columns[i], columns[i + n / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, columns[i], columns[i + n / 2]);
    }
    GRIDLOOM_UNROLL
    for (int i = 0; i < n; ++i) columns[i] = mixed[i];
  }
}

template <class Real>
HWY_INLINE bool are_contiguous(const Lanes<Real>& lines, Places places) {
  return lines.stride == lines.parts && places.size() >= lanes<Real>;
}

template <class Real>
HWY_NOINLINE void load_along(const Lanes<Real>& from, Places places, Real* buffer) {
  constexpr std::size_t n = block_lanes<Real>;
  const Real* rows[lanes<Real>];
  for (int lane = 0; lane < lanes<Real>; ++lane) rows[lane] = from.data + from.starts[lane];
  const auto step = [&](std::size_t j) HWY_ATTR __attribute__((always_inline)) {
    hn::Vec<Tag<Real> > columns[n];
    load_columns(rows, j, columns);
    GRIDLOOM_UNROLL
    for (std::size_t i = 0; i < n; ++i)
      hn::Store(columns[i], Tag<Real>(), at(buffer, places[j + i]));
  };
  const std::size_t last = places.size() - n;
#pragma GCC unroll 2
  for (std::size_t j = 0; j < last; j += n) step(j);
  step(last);  // It may overlap.
}

template <class Real>
HWY_NOINLINE void load_across(const Lanes<Real>& from, Places places, Real* buffer) {
  const Tag<Real> tag;
  const std::int64_t stride = from.stride;
  const Real* cell = from.data + from.starts[0];
  if (from.parts == 1) {
    for (std::size_t j = 0; j < places.size(); ++j, cell += stride) {
      hn::Store(hn::LoadU(tag, cell), tag, at(buffer, places[j]));
    }
    return;
  }
  const std::size_t count = places.size();
#pragma GCC unroll 2
  for (std::size_t j = 0; j < count; j += 2, cell += stride) {
    hn::Vec<Tag<Real> > re;
    hn::Vec<Tag<Real> > im;
    hn::LoadInterleaved2(tag, cell, re, im);
    hn::Store(re, tag, at(buffer, places[j]));
    hn::Store(im, tag, at(buffer, places[j + 1]));
  }
}

template <class Real>
HWY_NOINLINE void store_along(const Real* buffer, Places places, Real factor,
                              const Lanes<Real>& to) {
  constexpr std::size_t width = lanes<Real>;
  constexpr int n = block_lanes<Real>;
  const Tag<Real> tag;
  const auto factors = hn::Set(tag, factor);
  Real* lines[width];
  for (std::size_t lane = 0; lane < width; ++lane) lines[lane] = to.data + to.starts[lane];
  const auto step = [&](std::size_t j) HWY_ATTR __attribute__((always_inline)) {
    const Real* rows[width];
    GRIDLOOM_UNROLL
    for (std::size_t i = 0; i < width; ++i) rows[i] = at(buffer, places[j + i]);
    GRIDLOOM_UNROLL
    for (std::size_t lane = 0; lane < width; lane += n) {
      hn::Vec<Tag<Real> > columns[n];
      load_columns(rows, lane, columns);
      GRIDLOOM_UNROLL
      for (int i = 0; i < n; ++i) hn::StoreU(columns[i] * factors, tag, lines[lane + i] + j);
    }
  };
  const std::size_t last = places.size() - width;
  for (std::size_t j = 0; j < last; j += width) step(j);
  step(last);  // It may overlap.
}

template <class Real>
HWY_NOINLINE void store_across(const Real* buffer, Places places, Real factor,
                               const Lanes<Real>& to) {
  const Tag<Real> tag;
  const auto factors = hn::Set(tag, factor);
  const std::int64_t stride = to.stride;
  Real* cell = to.data + to.starts[0];
  if (to.parts == 1) {
    for (std::size_t j = 0; j < places.size(); ++j, cell += stride) {
      hn::StoreU(hn::Load(tag, at(buffer, places[j])) * factors, tag, cell);
    }
    return;
  }
  const std::size_t count = places.size();
#pragma GCC unroll 2
  for (std::size_t j = 0; j < count; j += 2, cell += stride) {
    hn::StoreInterleaved2(hn::Load(tag, at(buffer, places[j])) * factors,
                          hn::Load(tag, at(buffer, places[j + 1])) * factors, tag, cell);
  }
}

template <class Real>
void load(const Lanes<Real>& from, Places places, Vector<Real>* vectors) {
  const auto move = are_contiguous(from, places) ? load_along<Real>
                    : from.are_adjacent          ? load_across<Real>
                                                 : gather<lanes<Real>, Real>;
  move(from, places, reinterpret_cast<Real*>(vectors));
}

template <class Real>
void store(const Vector<Real>* vectors, Places places, Real factor, const Lanes<Real>& to) {
  const auto move = are_contiguous(to, places) ? store_along<Real>
                    : to.are_adjacent          ? store_across<Real>
                                               : scatter<lanes<Real>, Real>;
  move(reinterpret_cast<const Real*>(vectors), places, factor, to);
}

#endif

}  // namespace gridloom::kernels::host_fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
