// Moves a 3D array from X pencils to Y pencils.   mpirun -n 4 01_first_transpose
#include <cstdio>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

double value_at(const gl::Extents& g) { return double(g[0] + 100 * g[1] + 10000 * g[2]); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  gl::Context ctx(MPI_COMM_WORLD);

  gl::Pencils pencils(ctx, {64, 48, 32});
  gl::Layout x = pencils.along(0);                        // Each rank holds whole lines in x,
  gl::Layout y = pencils.along(1, {.order = {1, 2, 0}});  // or in y, with y fastest in memory.

  gl::Array<double> u(ctx, x), v(ctx, y);
  gl::for_each_cell(x.box(), [&](const gl::Extents& g) { u[x.index(g)] = value_at(g); });

  gl::Transpose<double> x_to_y(ctx, x, y);
  x_to_y.run(u, v);

  int wrong = 0;
  gl::for_each_cell(y.box(), [&](const gl::Extents& g) { wrong += v[y.index(g)] != value_at(g); });
  std::printf("rank %d: %d of %ld cells are wrong\n", ctx.rank(), wrong, long{y.box().volume()});

  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
