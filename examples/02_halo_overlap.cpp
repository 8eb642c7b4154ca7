// The divergence of a periodic velocity field. Its three components share one halo exchange, and
// the cells that need no ghosts are computed while that is under way.
//
//   mpirun -n 4 02_halo_overlap
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

constexpr std::int64_t n = 48;
constexpr double h = 2 * std::numbers::pi / n;

/// The cells of `box` whose neighbours all lie in it.
gl::Box interior_of(gl::Box box) {
  for (int a = 0; a < box.axes(); ++a) {
    ++box.lo[a];
    --box.hi[a];
  }
  return box;
}

double phase(const gl::Extents& g) { return h * double(g[0] + g[1] + g[2]); }

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  gl::Context ctx(MPI_COMM_WORLD);

  const gl::Layout x = gl::Pencils(ctx, {n, n, n}).along(0, {.halo = {1, 1, 1}});
  gl::Array<double> u(ctx, x), v(ctx, x), w(ctx, x), divergence(ctx, x);
  gl::for_each_cell(x.box(), [&](const gl::Extents& g) {
    u[x.index(g)] = 1 * std::sin(phase(g));
    v[x.index(g)] = 2 * std::sin(phase(g));
    w[x.index(g)] = 4 * std::sin(phase(g));
  });

  const auto differentiate = [&](const gl::Extents& g) {
    const std::int64_t i = x.index(g);
    const auto slope = [&](const gl::Array<double>& f, int axis) {
      return (f[i + x.strides()[axis]] - f[i - x.strides()[axis]]) / (2 * h);
    };
    divergence[i] = slope(u, 0) + slope(v, 1) + slope(w, 2);
  };

  // This stencil reads no edges or corners.
  gl::Halo<double> ghosts(ctx, x,
                          {.periodic = {true, true, true}, .faces_only = true, .fields = 3});
  const gl::Box interior = interior_of(x.box());

  ghosts.start({u, v, w});
  gl::for_each_cell(interior, differentiate);
  ghosts.finish();
  gl::for_each_cell(x.box(), [&](const gl::Extents& g) {
    if (!interior.contains(g)) differentiate(g);
  });

  // A central difference of a sine is exactly its derivative times sin(h) / h.
  double error = 0;
  gl::for_each_cell(x.box(), [&](const gl::Extents& g) {
    const double expected = 7 * std::cos(phase(g)) * std::sin(h) / h;
    error = std::max(error, std::abs(divergence[x.index(g)] - expected));
  });
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (ctx.rank() == 0) std::printf("largest error in the divergence: %.1e\n", error);

  MPI_Finalize();
  return error < 1e-12 ? 0 : 1;
}
