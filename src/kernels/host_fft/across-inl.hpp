// The first and last pass of a complex DFT whose lines lie side by side, both where they are read
// and where they are written. Such passes load and store the lines themselves, which saves two
// trips through the buffer. vectors.cpp includes this once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace gridloom::kernels::host_fft::HWY_NAMESPACE {

/// Parts two vectors of complex numbers into their real and imaginary parts, or joins those again.
/// The lanes get an order of their own, which needs only the cheapest shuffles.
template <class Real>
inline Complex<Vector<Real>> swap_parts(Vector<Real> first, Vector<Real> second) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  return {first, second};
#else
  const hn::Vec<Tag<Real>> a{first};
  const hn::Vec<Tag<Real>> b{second};
  if constexpr (std::is_same_v<Real, double>) {
    return {hn::InterleaveLower(Tag<Real>(), a, b).raw, hn::InterleaveUpper(Tag<Real>(), a, b).raw};
  } else {
    return {hn::OddEven(hn::DupEven(b), a).raw, hn::OddEven(b, hn::DupOdd(a)).raw};
  }
#endif
}

/// Which of the lines that lie side by side is in `lane`, if the lanes have that order.
constexpr int line_in(int lane, int count, bool is_swapped) {
  return is_swapped ? lane % 2 * (count / 2) + lane / 2 : lane;
}

template <class Real>
inline Complex<Vector<Real>> load_swapped(const Real* cell) {
  Vector<Real> low;
  Vector<Real> high;
  std::memcpy(&low, cell, sizeof low);
  std::memcpy(&high, cell + lanes<Real>, sizeof high);
  return swap_parts<Real>(low, high);
}

template <class Real>
inline void store_swapped(const Complex<Vector<Real>>& mode, Real factor, Real* cell) {
  const auto [first, second] = swap_parts<Real>(mode.re * factor, mode.im * factor);
  std::memcpy(cell, &first, sizeof first);
  std::memcpy(cell + lanes<Real>, &second, sizeof second);
}

// These two are for the side on which a line is truncated.

template <class Real>
HWY_FLATTEN void load_swapped(const Lanes<Real>& from, Places places, Vector<Real>* buffer) {
  const std::int64_t stride = from.stride;
  const Real* cell = from.data + from.starts[0];
  for (std::size_t j = 0; j < places.size(); j += 2, cell += stride) {
    put(buffer + places[j], load_swapped(cell));
  }
}

template <class Real>
HWY_FLATTEN void store_swapped(const Vector<Real>* buffer, Places places, Real factor,
                               const Lanes<Real>& to) {
  const std::int64_t stride = to.stride;
  Real* cell = to.data + to.starts[0];
  for (std::size_t j = 0; j < places.size(); j += 2, cell += stride) {
    store_swapped(complex_at(buffer + places[j]), factor, cell);
  }
}

template <class Real>
struct LoadingPoints : PassPoints<Vector<Real>, Real, true> {
  const Real* cell;
  std::int64_t distance;

  [[nodiscard]] Complex<Vector<Real>> load(int j) const {
    return load_swapped(cell + j * distance);
  }
};

template <class Real>
struct StoringPoints {
  const Vector<Real>* block;
  Real factor;
  Real* lowest;  ///< Where the butterfly's mode 0 goes, if not to `cell`.
  Real* cell;
  std::int64_t distance;

  [[nodiscard]] Complex<Vector<Real>> load(int j) const { return complex_at(block + 2 * j); }
  void store(int k, const Complex<Vector<Real>>& mode) const {
    store_swapped(mode, factor, k == 0 ? lowest : cell + k * distance);
  }
};

template <class Real, int radix>
HWY_FLATTEN void loading_pass(const Pass<Real>& pass, const Lanes<Real>& from, Vector<Real>* buffer,
                              Prefetcher& prefetcher) {
  const std::int64_t step = from.stride;
  LoadingPoints<Real> points{
      {buffer, pass.stride, pass.twiddles.data()}, from.data + from.starts[0], pass.count * step};
  for (Place left = pass.count; left > 0; --left) {
    butterfly<Real, radix>(points);
    prefetcher.advance(radix);
    points.first += 2;
    points.twiddles += radix - 1;
    points.cell += step;
  }
}

/// Going backward, mode k is stored as mode n - k.
template <class Real, int radix>
HWY_FLATTEN void storing_pass(const Pass<Real>& pass, bool is_forward, const Vector<Real>* buffer,
                              Real factor, const Lanes<Real>& to, Prefetcher& prefetcher) {
  const std::int64_t count = std::ssize(pass.blocks);
  const std::int64_t step = is_forward ? to.stride : -to.stride;
  Real* lowest = to.data + to.starts[0];
  Real* cell = is_forward ? lowest : lowest + count * radix * to.stride;
  for (const Place block : pass.blocks) {
    butterfly<Real, radix>(StoringPoints<Real>{buffer + block, factor, lowest, cell, count * step});
    prefetcher.advance(radix);
    lowest = cell += step;
  }
}

}  // namespace gridloom::kernels::host_fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
