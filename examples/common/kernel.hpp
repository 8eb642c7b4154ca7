// What the solvers' arithmetic is made of, so that it is written once for the CPU and the GPU.
//
// A kernel is a struct that is called for every (i, j, k) below its `count`, in any order.
#pragma once

#include <cstdint>
#include <string>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace example {

using Index = std::int64_t;

/// One value for each axis in memory order: `i` is the fastest.
struct Triple {
  Index i, j, k;
};

/// A rank's part of a field.
template <class T>
struct Field {
  T* first_owned;
  Triple stride;

  ANYWHERE T& operator()(Index i, Index j, Index k) const {
    return first_owned[i * stride.i + j * stride.j + k * stride.k];
  }
};

/// Lies in memory as `std::complex<double>` does, which a GPU cannot compute with.
struct alignas(16) Complex {
  double re, im;
};

ANYWHERE inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
ANYWHERE inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
ANYWHERE inline Complex operator*(double a, Complex b) { return {a * b.re, a * b.im}; }

/// `Kernel` is a `std::variant` of a program's kernels. The program's gpu.cu instantiates this from
/// a gpu.hpp, which the build takes from cuda/ or from none/.
template <class Kernel>
struct Gpu {
  /// Makes one of the node's GPUs current. Returns why it cannot, or nothing.
  static std::string select(int rank_in_node);
  /// Enqueues the kernel in the default stream.
  static void run(const Kernel& kernel);
};

template <class Body>
void run_on_cpu(const Body body) {
  for (Index k = 0; k < body.count.k; ++k) {
    for (Index j = 0; j < body.count.j; ++j) {
      for (Index i = 0; i < body.count.i; ++i) body(i, j, k);
    }
  }
}

}  // namespace example
