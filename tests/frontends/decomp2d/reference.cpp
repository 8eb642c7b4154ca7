// What bench.f90 cannot do in Fortran.
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <complex>

#include <gridloom/fft.hpp>
#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

/// With remainders on the last ranks, as the drop-in has them.
gl::Layout pencils_of(const gl::Context& context, const gl::Extents& extents, const int* ranks,
                      int whole) {
  gl::Cuts cuts(3);
  for (int axis = 0, side = 0; axis < 3; ++axis) {
    if (axis == whole) continue;
    const int parts = ranks[side++];
    cuts[axis] = {0};
    for (int p = 0; p < parts; ++p) {
      cuts[axis].push_back(cuts[axis].back() + (extents[axis] + p) / parts);
    }
  }
  return gl::Pencils(context, extents, {.ranks = {ranks[0], ranks[1]}}).cut(whole, cuts);
}

struct Reference {
  int n;
  const int* ranks;
  gl::Context context{MPI_COMM_WORLD};
  gl::Layout field = pencils_of(context, {n, n, n}, ranks, 2);
  gl::Layout spectrum = pencils_of(context, {n, n, n / 2 + 1}, ranks, 0);
  gl::Fft<double> fft{
      context, field, {.real_axis = 2, .scaling = gl::Scaling::none, .spectrum = spectrum}};
  gl::Array<double> before{context, field};
  gl::Array<double> after{context, field};
  gl::Array<std::complex<double>> modes{context, spectrum};
};

Reference* reference = nullptr;

}  // namespace

extern "C" {

void plan_reference(int n, const int* ranks) {
  reference = new Reference{n, ranks};
  std::ranges::generate(reference->before, [cell = 0]() mutable { return std::sin(++cell); });
}

void run_reference() {
  reference->fft.forward(reference->before, reference->modes);
  reference->fft.backward(reference->modes, reference->after);
}

void drop_reference() { delete reference; }

// The threshold starts there, but glibc raises it unless it has been set.
void map_each_array() { mallopt(M_MMAP_THRESHOLD, 128 << 10); }
}
