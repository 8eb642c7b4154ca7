// A global object saves its field and ends MPI in its destructor, after `main`.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <optional>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

namespace {

constexpr const char* path = "saved_at_exit.npy";
constexpr int cells = 40;

bool file_holds(double offset) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(-cells * std::streamoff{sizeof(double)}, std::ios::end);
  for (int cell = 0; cell < cells; ++cell) {
    double value = 0;
    if (!file.read(reinterpret_cast<char*>(&value), sizeof value) || value != cell + offset) {
      return false;
    }
  }
  return true;
}

struct Simulation {
  void save(double offset) const {
    const gl::Layout layout = gl::Slabs(*context, {cells}).across(0);
    gl::Array<double> u(*context, layout);
    for (int i = 0; i < u.size(); ++i) u[i] = static_cast<double>(layout.box().lo[0] + i) + offset;
    gl::save(*context, path, layout, u, {.staging_bytes = 120});
  }

  ~Simulation() {
    save(0.5);
    const bool is_right = file_holds(0.5);
    context.reset();
    MPI_Finalize();
    std::puts(is_right ? "saved after main" : "the file is wrong");
    if (!is_right) std::abort();
  }

  std::optional<gl::Context> context;
} simulation;

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  simulation.context.emplace(MPI_COMM_WORLD);
  simulation.save(100);  // Whatever this leaves in static storage dies before `simulation`.
}
