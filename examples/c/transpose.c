// Takes differences in y on X pencils, then moves them to Z pencils.   mpirun -n 4 c_transpose
#include <stdio.h>

#include <gridloom/gridloom.h>

enum { NX = 64, NY = 48, NZ = 32 };

static void check(gridloom_status status) {
  if (status == GRIDLOOM_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", gridloom_status_name(status), gridloom_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static double value_at(int64_t i, int64_t j, int64_t k) {
  j = (j + NY) % NY;
  return (double)(j * j * (1 + i + NX * k));
}

static int64_t at(const gridloom_layout_info* info, int64_t i, int64_t j, int64_t k) {
  return gridloom_index(info, (const int64_t[]){i, j, k});
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  gridloom_context* context;
  check(gridloom_context_create(MPI_COMM_WORLD, NULL, &context));

  gridloom_pencils* pencils;
  check(gridloom_pencils_create(context, 3, (const int64_t[]){NX, NY, NZ}, NULL, &pencils));

  const gridloom_layout_options with_ghosts = {.size = sizeof with_ghosts, .halo = {0, 1, 0}};
  const gridloom_layout_options z_fastest = {.size = sizeof z_fastest, .order = {2, 0, 1}};
  gridloom_layout *x_layout, *z_layout;
  check(gridloom_layout_along(pencils, 0, &with_ghosts, &x_layout));
  check(gridloom_layout_along(pencils, 2, &z_fastest, &z_layout));
  gridloom_layout_info x = {.size = sizeof x}, z = {.size = sizeof z};
  check(gridloom_layout_get_info(x_layout, &x));
  check(gridloom_layout_get_info(z_layout, &z));

  double *u, *du, *du_z;
  check(gridloom_allocate(context, x.count, sizeof *u, (void**)&u));
  check(gridloom_allocate(context, x.count, sizeof *du, (void**)&du));
  check(gridloom_allocate(context, z.count, sizeof *du_z, (void**)&du_z));

  const gridloom_halo_options periodic = {.size = sizeof periodic, .periodic = {0, 1, 0}};
  gridloom_plan *ghosts, *x_to_z;
  check(gridloom_halo_create(context, x_layout, sizeof *u, &periodic, &ghosts));
  check(gridloom_transpose_create(context, x_layout, z_layout, sizeof *u, NULL, &x_to_z));

  for (int64_t k = x.lo[2]; k < x.hi[2]; ++k)
    for (int64_t j = x.lo[1]; j < x.hi[1]; ++j)
      for (int64_t i = x.lo[0]; i < x.hi[0]; ++i) u[at(&x, i, j, k)] = value_at(i, j, k);
  check(gridloom_halo_run(ghosts, u, x.count, NULL));

  for (int64_t k = x.lo[2]; k < x.hi[2]; ++k)
    for (int64_t j = x.lo[1]; j < x.hi[1]; ++j)
      for (int64_t i = x.lo[0]; i < x.hi[0]; ++i)
        du[at(&x, i, j, k)] = u[at(&x, i, j + 1, k)] - u[at(&x, i, j - 1, k)];
  check(gridloom_transpose_run(x_to_z, du, x.count, du_z, z.count, NULL));

  int wrong = 0;
  for (int64_t j = z.lo[1]; j < z.hi[1]; ++j)
    for (int64_t i = z.lo[0]; i < z.hi[0]; ++i)
      for (int64_t k = z.lo[2]; k < z.hi[2]; ++k)
        wrong += du_z[at(&z, i, j, k)] != value_at(i, j + 1, k) - value_at(i, j - 1, k);
  printf("%d of %ld cells are wrong\n", wrong, (long)z.count);

  gridloom_plan_destroy(x_to_z);
  gridloom_plan_destroy(ghosts);
  check(gridloom_free(du_z));
  check(gridloom_free(du));
  check(gridloom_free(u));
  gridloom_layout_destroy(z_layout);
  gridloom_layout_destroy(x_layout);
  gridloom_pencils_destroy(pencils);
  gridloom_context_destroy(context);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
