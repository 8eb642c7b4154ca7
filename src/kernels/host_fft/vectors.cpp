// Highway compiles this file once per instruction set.

#include "kernels/host_fft/vectors.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "kernels/fft/division.hpp"
#include "kernels/host/simd.hpp"
#include "kernels/host/simd_targets.hpp"
#include "kernels/host_fft/operations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/host_fft/vectors.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/highway.h>

#include "kernels/host_fft/lanes-inl.hpp"
// After that one.
#include "kernels/host_fft/across-inl.hpp"
// After both.
#include "kernels/host_fft/multiply-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridloom::kernels::host_fft::HWY_NAMESPACE {
namespace {

template <class Real, int radix>
void buffer_pass(const Pass<Real>& pass, Vector<Real>* buffer, Prefetcher& prefetcher) {
  run_pass<radix>(pass, buffer, prefetcher);
}

template <class Real>
struct Passes {
  decltype(&buffer_pass<Real, 2>) in_buffer;
  decltype(&loading_pass<Real, 2>) loading;
  decltype(&storing_pass<Real, 2>) storing;
};

template <class Real, int... i>
constexpr std::array<Passes<Real>, sizeof...(i)> list_passes(
    std::integer_sequence<int, i...> /*indices*/) {
  return {{{buffer_pass<Real, i + 2>, loading_pass<Real, i + 2>, storing_pass<Real, i + 2>}...}};
}

template <class Real>
const Passes<Real>& code_for(const Pass<Real>& pass) {
  static constexpr auto all =
      list_passes<Real>(std::make_integer_sequence<int, largest_butterfly - 1>());
  return all[pass.radix - 2];
}

/// Runs operations on a buffer of vectors, or else on the real numbers of one split line.
template <class Real, class Number>
struct Runner {
  Number* buffer;
  Prefetcher& prefetcher;

  void run(const Line<Real>& line) const {
    for (const Operation<Real>& operation : line.operations) std::visit(*this, operation);
  }

  template <class Pointwise>
  void operator()(const Pointwise& operation) const {
    apply(operation, buffer);
  }

  void operator()(const Repeat<Real>& repeat) const {
    for (std::size_t i = 0; i < repeat.count; ++i) {
      Runner{buffer + repeat.first + i * repeat.pitch, prefetcher}.run(*repeat.line);
    }
  }

  void operator()(const Pass<Real>& pass) const {
    if constexpr (std::is_same_v<Number, Vector<Real>>) {
      if (pass.radix > largest_butterfly) return run_prime_pass(pass, buffer, prefetcher);
      code_for(pass).in_buffer(pass, buffer, prefetcher);
    }
  }

  void operator()(const Split<Real>& split) const {
    if constexpr (std::is_same_v<Number, Real>) {
      const std::int64_t rows = std::ssize(split.first->in) / 2;
      const std::int64_t columns = std::ssize(split.second->in) / 2;
      Real* const second = buffer + split.second_matrix;
      const Runner<Real, Vector<Real>> wide{reinterpret_cast<Vector<Real>*>(buffer + split.vectors),
                                            prefetcher};
      const Real* twiddles = split.twiddles.data();
      for (std::int64_t c = 0; c < columns; c += lanes<Real>) {
        load(lines_at(buffer, c, columns, 2, split.first_pitch), split.first->in, wide.buffer);
        wide.run(*split.first);
        for (std::int64_t k = 0; k < rows; ++k, twiddles += 2 * lanes<Real>) {
          Vector<Real>* mode = wide.buffer + split.first->out[2 * k];
          Complex<Vector<Real>> twiddle;
          hwy::CopyBytes<sizeof twiddle>(twiddles, &twiddle);
          put(mode, complex_at(mode) * twiddle);
        }
        store(wide.buffer, split.first->out, Real{1},
              lines_at(second, c, columns, split.second_pitch, 2));
      }
      for (std::int64_t r = 0; r < rows; r += lanes<Real>) {
        load(lines_at(second, r, rows, 2, split.second_pitch), split.second->in, wide.buffer);
        wide.run(*split.second);
        store(wide.buffer, split.second->out, Real{1},
              lines_at(buffer, r, rows, 2, split.second_pitch));
      }
    }
  }

  /// Of `count` complex lines that lie `distance` apart, those from `first` on.
  static Lanes<Real> lines_at(Real* data, std::int64_t first, std::int64_t count,
                              std::int64_t distance, std::int64_t stride) {
    Lanes<Real> lines{data, {}, stride, 2, distance == 2 && first + lanes<Real> <= count};
    for (int lane = 0; lane < lanes<Real>; ++lane) {
      lines.starts[lane] = std::min(first + lane, count - 1) * distance;
    }
    return lines;
  }
};

/// Whether the line's first and last passes can move it.
template <class Real>
bool goes_across(const Line<Real>& line, const Lanes<Real>& from, const Lanes<Real>& to) {
  if (line.plain_dft == nullptr || !from.are_adjacent || !to.are_adjacent) return false;
  const std::vector<Operation<Real>>& all = line.plain_dft->operations;
  const auto* first = all.size() > 1 ? std::get_if<Pass<Real>>(&all.front()) : nullptr;
  const auto* last = first ? std::get_if<Pass<Real>>(&all.back()) : nullptr;
  return last != nullptr && std::max(first->radix, last->radix) <= largest_butterfly;
}

/// Runs such a line. Without `from` its points are in the buffer, and without `to` they stay there.
template <class Real>
void run_across(const Line<Real>& line, const Lanes<Real>* from, const Lanes<Real>* to, Real factor,
                const Runner<Real, Vector<Real>>& runner) {
  const std::vector<Operation<Real>>& all = line.plain_dft->operations;
  const std::size_t whole = line.plain_dft->in.size();
  const auto& first = std::get<Pass<Real>>(all.front());
  const auto& last = std::get<Pass<Real>>(all.back());
  if (from != nullptr && line.in.size() == whole) {
    code_for(first).loading(first, *from, runner.buffer, runner.prefetcher);
  } else {
    if (from != nullptr) load_swapped(*from, line.in, runner.buffer);
    if (const auto* dropped = std::get_if<Zeros>(&line.operations.front())) runner(*dropped);
    runner(first);
  }
  if (all.size() > 2) runner(std::get<Repeat<Real>>(all[1]));
  if (to != nullptr && line.out.size() == whole) {
    return code_for(last).storing(last, line.is_forward, runner.buffer, factor, *to,
                                  runner.prefetcher);
  }
  runner(last);
  if (const auto* nyquist = std::get_if<Zeros>(&line.operations.back())) runner(*nyquist);
  if (to != nullptr) store_swapped(runner.buffer, line.out, factor, *to);
}

template <class Real>
void transform(const Line<Real>& line, const Lanes<Real>& from, const Lanes<Real>& to, Real factor,
               Real* buffer, Prefetcher& prefetcher) {
  auto* vectors = reinterpret_cast<Vector<Real>*>(buffer);
  const Runner<Real, Vector<Real>> runner{vectors, prefetcher};
  if (goes_across(line, from, to)) return run_across(line, &from, &to, factor, runner);
  load(from, line.in, vectors);
  runner.run(line);
  store(vectors, line.out, factor, to);
}

template <class Real>
Places places_of_values(const Convolution<Real>& lines, const LaneTerms<Real>& terms) {
  return Places(lines.in_order).first(lines.modes * terms.values.parts);
}

template <class Real>
void load_values(const Convolution<Real>& lines, const LaneTerms<Real>& terms, bool is_swapped,
                 Vector<Real>* spare) {
  Lanes<Real> values = terms.values;
  const Places places = places_of_values(lines, terms);
  if (is_swapped && values.are_adjacent && values.parts == 2) {
    return load_swapped(values, places, spare);
  }
  values.are_adjacent &= !is_swapped;
  for (int lane = 0; lane < lanes<Real>; ++lane) {
    values.starts[lane] = terms.values.starts[line_in(lane, lanes<Real>, is_swapped)];
  }
  load(values, places, spare);
}

template <class Real>
void convolve(const Convolution<Real>& lines, const LaneTerms<Real>& terms, const Lanes<Real>& from,
              const Lanes<Real>& to, Real factor, Real* buffer, Prefetcher& prefetcher) {
  auto* vectors = reinterpret_cast<Vector<Real>*>(buffer);
  const Runner<Real, Vector<Real>> there{vectors, prefetcher};
  const Runner<Real, Vector<Real>> back{vectors + lines.backward_at, prefetcher};
  const bool is_across = goes_across(*lines.forward, from, to);
  if (is_across) {
    run_across<Real>(*lines.forward, &from, nullptr, 1, there);
  } else {
    load(from, lines.forward->in, vectors);
    there.run(*lines.forward);
  }
  if (terms.values.data != nullptr) load_values(lines, terms, is_across, vectors + lines.spare_at);
  multiply(lines, terms, is_across, vectors, prefetcher);
  if (is_across) return run_across<Real>(*lines.backward, nullptr, &to, factor, back);
  back.run(*lines.backward);
  store(back.buffer, lines.backward->out, factor, to);
}

template <class Real>
void transform_split(const Line<Real>& line, const Lanes<Real>& from, const Lanes<Real>& to,
                     Real factor, Real* buffer, Prefetcher& prefetcher) {
  gather<1>(from, line.in, buffer);
  Runner<Real, Real>{buffer, prefetcher}.run(line);
  scatter<1>(buffer, line.out, factor, to);
}

template <class Real>
void convolve_split(const Convolution<Real>& lines, const LaneTerms<Real>& terms,
                    const Lanes<Real>& from, const Lanes<Real>& to, Real factor, Real* buffer,
                    Prefetcher& prefetcher) {
  gather<1>(from, lines.forward->in, buffer);
  Runner<Real, Real>{buffer, prefetcher}.run(*lines.forward);
  if (terms.values.data != nullptr) {
    gather<1>(terms.values, places_of_values(lines, terms), buffer + lines.spare_at);
  }
  multiply(lines, terms, false, buffer, prefetcher);
  Runner<Real, Real>{buffer + lines.backward_at, prefetcher}.run(*lines.backward);
  scatter<1>(buffer + lines.backward_at, lines.backward->out, factor, to);
}

template <class Real>
void run_split(const Line<Real>& line, Real* buffer) {
  Prefetcher none;
  Runner<Real, Real>{buffer, none}.run(line);
}

constexpr int registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;

template <class Real>
constexpr Vectors<Real> table{
    lanes<Real>,          registers,      transform<Real>, convolve<Real>, transform_split<Real>,
    convolve_split<Real>, run_split<Real>};

const Vectors<float>* float_vectors() { return &table<float>; }
const Vectors<double>* double_vectors() { return &table<double>; }

}  // namespace
}  // namespace gridloom::kernels::host_fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridloom::kernels::host_fft {

HWY_EXPORT(float_vectors);
HWY_EXPORT(double_vectors);

template <>
const Vectors<float>& dispatch_vectors() {
  return *HWY_DYNAMIC_DISPATCH(float_vectors)();
}

template <>
const Vectors<double>& dispatch_vectors() {
  return *HWY_DYNAMIC_DISPATCH(double_vectors)();
}

template <class Real>
const Vectors<Real>& dispatch_narrow_vectors() {
  const Vectors<Real>& best = dispatch_vectors<Real>();
#if HWY_TARGETS & HWY_AVX2
  if (best.lanes > N_AVX2::table<Real>.lanes) return N_AVX2::table<Real>;
#endif
  return best;
}

template const Vectors<float>& dispatch_narrow_vectors();
template const Vectors<double>& dispatch_narrow_vectors();

}  // namespace gridloom::kernels::host_fft
#endif
