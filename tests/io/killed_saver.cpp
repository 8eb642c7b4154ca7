// Checks and mends what the last run has left in a folder, and then saves two checkpoints there:
// one in place of another, and one that is the first. Rank 0 is killed before the STEPth change of
// a file.
//
// Usage: io_killed_saver FOLDER STEP
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <gridloom/gridloom.hpp>

namespace {

namespace fs = std::filesystem;
namespace gl = gridloom;

std::atomic<int> steps_left = 0;

void step() {
  if (steps_left > 0 && --steps_left == 0) {
    std::cout << "killed" << std::endl;
    raise(SIGKILL);
  }
}

void require(bool holds, const char* what) {
  if (holds) return;
  std::cout << "wrong: " << what << std::endl;
  MPI_Abort(MPI_COMM_WORLD, 1);
}

struct Solver {
  gl::Context context{MPI_COMM_WORLD};
  gl::Layout layout = gl::Slabs(context, {5, 3}).across(0);
  std::vector<double> u = std::vector<double>(layout.size());
  std::vector<int> v = std::vector<int>(layout.size());

  void save(const fs::path& folder, int number) {
    std::ranges::fill(u, number);
    std::ranges::fill(v, -number);
    gl::save(context, folder, {{"u", layout, u}, {"v", layout, v}}, {.attrs = {{"step", number}}});
  }

  /// Returns 0 if there is no checkpoint.
  int load(const fs::path& folder) {
    if (!fs::exists(folder / "checkpoint.json")) return 0;
    const gl::Attributes attrs = gl::load(context, folder, {{"u", layout, u}, {"v", layout, v}});
    const int number = static_cast<int>(std::get<std::int64_t>(attrs.at("step")));
    require(u == std::vector<double>(u.size(), number) && v == std::vector<int>(v.size(), -number),
            "the fields are not of the step in attrs");
    return number;
  }
};

void run(const fs::path& replaced, const fs::path& first, int steps) {
  Solver solver;
  const bool is_root = solver.context.rank() == 0;
  const int found = solver.load(replaced);
  const int found_first = solver.load(first);
  if (is_root) std::cout << "found " << found << " " << found_first << std::endl;

  const char* const foreign = "u.0123456789abcdef.npy";
  for (const fs::path& folder : {replaced, first}) solver.save(folder, 1);
  if (is_root) {
    require(found == 0 || fs::exists(replaced / foreign), "a save removed another's file");
    std::ofstream(replaced / foreign) << "mine";
    require(std::distance(fs::directory_iterator(replaced), {}) == 4, "files are left over");
    require(fs::remove_all(first) == 4, "files of a first save are left over");
    steps_left = steps;
  }
  solver.save(replaced, 2);
  solver.save(first, 2);
  steps_left = 0;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] ssize_t pwrite(int descriptor, const void* bytes,
                                                         size_t count, off_t offset) {
  step();
  return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
}

extern "C" [[gnu::visibility("default")]] int fsync(int descriptor) {
  step();
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

extern "C" [[gnu::visibility("default")]] int rename(const char* from, const char* to) noexcept {
  step();
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

extern "C" [[gnu::visibility("default")]] int unlink(const char* path) noexcept {
  step();
  return unlinkat(AT_FDCWD, path, 0);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  require(argc == 3, "usage");
  run(fs::path(argv[1]) / "replaced", fs::path(argv[1]) / "first", std::stoi(argv[2]));
  MPI_Finalize();
}
