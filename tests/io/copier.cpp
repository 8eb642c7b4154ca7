// Loads each FILE, whatever it holds, and saves it as FILE.c and FILE.fortran. Each rank also dumps
// its bounds and its cells to FILE.rankN, so that loading can be judged without saving.
#include <array>
#include <fstream>
#include <iostream>
#include <vector>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

void copy(const gl::Context& context, const std::string& path) {
  constexpr std::array sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16};
  const gl::FileInfo info = gl::inspect_file(context, path);
  const int bytes = sizes[static_cast<int>(info.type)];
  const int axes = info.extents.size();
  const gl::Layout layout =
      gl::Slabs(context, info.extents).across(axes / 2, {.halo = gl::Extents::filled(axes, 1)});
  std::vector<char> data(layout.size() * bytes);
  gl::load(context, path, layout, info.type, data.data(), layout.size(), {.staging_bytes = 3000});

  std::ofstream dump(path + ".rank" + std::to_string(context.rank()), std::ios::binary);
  for (int a = 0; a < axes; ++a) dump << layout.box().lo[a] << ' ' << layout.box().hi[a] << ' ';
  dump << '\n';
  gl::for_each_cell(layout.box(), [&](const gl::Extents& cell) {
    dump.write(&data[layout.index(cell) * bytes], bytes);
  });

  for (const gl::FileOrder order : {gl::FileOrder::c, gl::FileOrder::fortran}) {
    gl::save(context, path + (order == gl::FileOrder::c ? ".c" : ".fortran"), layout, info.type,
             data.data(), layout.size(), {.order = order});
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    const gl::Context context(MPI_COMM_WORLD);
    for (int i = 1; i < argc; ++i) copy(context, argv[i]);
  } catch (const gl::Error& error) {
    std::cerr << error.what() << '\n';
    status = 1;
  }
  MPI_Finalize();
  return status;
}
