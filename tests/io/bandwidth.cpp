// Times saving and loading 512^3 doubles, beside each rank's plain write and read of as many bytes.
//
//   mpirun -n 2 io_bandwidth FOLDER
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

constexpr std::int64_t n = 512;

/// The median of three runs, in GB/s.
template <class Action>
double bandwidth(const Action& action) {
  std::array<double, 3> seconds{};
  for (double& taken : seconds) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    action();
    MPI_Barrier(MPI_COMM_WORLD);
    taken = MPI_Wtime() - start;
  }
  std::sort(seconds.begin(), seconds.end());
  return 8e-9 * n * n * n / seconds[1];
}

void move_plainly(const std::string& path, gl::Array<double>& u, bool writes) {
  std::FILE* const file = std::fopen(path.c_str(), writes ? "wb" : "rb");
  const std::size_t count = u.size();
  const bool done = file != nullptr && (writes ? std::fwrite(u.data(), 8, count, file) == count &&
                                                     std::fflush(file) + fsync(fileno(file)) == 0
                                               : std::fread(u.data(), 8, count, file) == count);
  if (!done) throw std::runtime_error("cannot use " + path);
  std::fclose(file);
}

void measure(const std::string& folder) {
  const gl::Context context(MPI_COMM_WORLD);
  const gl::Slabs slabs(context, {n, n, n});
  gl::Array<double> u(context, slabs.across(2));
  std::iota(u.begin(), u.end(), 0.0);
  const auto row = [&](const char* name, const auto& save, const auto& load) {
    const double saving = bandwidth(save);
    const double loading = bandwidth(load);
    if (context.rank() == 0)
      std::printf("%-36s save %.2f, load %.2f GB/s\n", name, saving, loading);
  };

  const std::string part = folder + "/bandwidth." + std::to_string(context.rank());
  row(
      "a plain file for each rank", [&] { move_plainly(part, u, true); },
      [&] { move_plainly(part, u, false); });
  std::remove(part.c_str());

  const std::string path = folder + "/bandwidth.npy";
  const auto npy_row = [&](const char* name, const gl::Layout& layout, gl::FileOrder order) {
    gl::Array<double> field(context, layout);
    std::iota(field.begin(), field.end(), 0.0);
    row(
        name, [&] { gl::save(context, path, layout, field, {.order = order}); },
        [&] { gl::load(context, path, layout, field); });
  };
  npy_row("slowest axis split, same order", slabs.across(2), gl::FileOrder::fortran);
  npy_row("fastest axis split, same order", slabs.across(0), gl::FileOrder::fortran);
  npy_row("slowest axis split, opposite order", slabs.across(2), gl::FileOrder::c);
  std::remove(path.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  measure(argc > 1 ? argv[1] : ".");
  MPI_Finalize();
}
