// Fails unless the installed library transposes correctly, and its errors can be caught here.
#include <cstdio>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

double value_at(const gl::Extents& g) { return double(g[0] + 100 * g[1] + 10000 * g[2]); }

bool transposes(gl::Context& ctx) {
  gl::Pencils pencils(ctx, {23, 18, 11});
  const gl::Layout x = pencils.along(0);
  const gl::Layout z = pencils.along(2, {.order = {2, 0, 1}});
  gl::Array<double> u(ctx, x), v(ctx, z);
  gl::for_each_cell(x.box(), [&](const gl::Extents& g) { u[x.index(g)] = value_at(g); });

  gl::Transpose<double> x_to_z(ctx, x, z);
  x_to_z.run(u, v);

  bool right = true;
  gl::for_each_cell(z.box(), [&](const gl::Extents& g) { right &= v[z.index(g)] == value_at(g); });
  return right;
}

bool throws_its_own_type(gl::Context& ctx) {
  try {
    const gl::Pencils pencils(ctx, {8, -1, 8});
  } catch (const gl::Error&) {
    return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  gl::Context ctx(MPI_COMM_WORLD);
  const bool transposed = transposes(ctx);
  const bool caught = throws_its_own_type(ctx);
  if (!transposed) std::printf("rank %d: the transpose is wrong\n", ctx.rank());
  if (!caught) std::printf("rank %d: a negative size was accepted\n", ctx.rank());
  MPI_Finalize();
  return transposed && caught ? 0 : 1;
}
