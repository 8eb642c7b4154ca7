// An application that already has a decomposition and its own memory borrows Z pencils for a job
// that needs whole lines: a running sum along z.
//
//   mpirun -n 8 03_bricks
#include <cstdio>
#include <vector>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

/// The application's decomposition. Any boxes will do, if together they tile the array.
gl::Box brick_of(int rank, int ranks, const gl::Extents& extents) {
  int parts[3] = {0, 0, 0};
  MPI_Dims_create(ranks, 3, parts);
  gl::Box box;
  for (int a = 0; a < 3; ++a) {
    const int place = rank % parts[2 - a];
    rank /= parts[2 - a];
    box.lo.push_back(extents[a] * place / parts[2 - a]);
    box.hi.push_back(extents[a] * (place + 1) / parts[2 - a]);
  }
  return box;
}

float column_value(const gl::Extents& g) { return float(1 + g[0] + 100 * g[1]); }

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  gl::Context ctx(MPI_COMM_WORLD);
  const gl::Extents extents{37, 29, 23};

  // The layout describes the memory as it is: here a C array [x][y][z] with two ghosts a side.
  const gl::Layout bricks(ctx, extents, brick_of(ctx.rank(), ctx.size(), extents),
                          {.order = {2, 1, 0}, .halo = {2, 2, 2}});
  std::vector<float> field(bricks.size());
  gl::for_each_cell(bricks.box(),
                    [&](const gl::Extents& g) { field[bricks.index(g)] = column_value(g); });

  const gl::Layout z = gl::Pencils(ctx, extents).along(2, {.order = {2, 0, 1}});
  gl::Array<float> lines(ctx, z);
  gl::Transpose<float> to_pencils(ctx, bricks, z);
  gl::Transpose<float> to_bricks(ctx, z, bricks);

  to_pencils.run(field, lines);  // Peers write straight into an Array.
  gl::for_each_cell(z.box(), [&](const gl::Extents& g) {
    if (g[2] > 0) lines[z.index(g)] += lines[z.index(g) - z.strides()[2]];
  });
  to_bricks.run(lines, field);  // Other memory costs one more local copy.

  int wrong = 0;
  gl::for_each_cell(bricks.box(), [&](const gl::Extents& g) {
    wrong += field[bricks.index(g)] != column_value(g) * float(g[2] + 1);
  });
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (ctx.rank() == 0) std::printf("%d running sums are wrong\n", wrong);

  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
