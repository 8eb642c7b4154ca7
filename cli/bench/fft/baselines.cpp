#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include "bench/fft/runner.hpp"
#include "device/fft.hpp"
#include "geometry/boxes.hpp"
#include "support/fail.hpp"
#include "support/shared_library.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

using Index = std::ptrdiff_t;

/// Loaded at run time and declared here, so that the command neither links FFTW nor needs it to
/// build.
struct FftwMpi {
  static constexpr unsigned measure_and_destroy_input = 1;
  static constexpr unsigned transposed_in = 1U << 29;
  static constexpr unsigned transposed_out = 1U << 30;

  template <class... Arguments>
  using Planner = void*(Index, Index, Index, void*, void*, MPI_Comm, Arguments...);
  using Sizer = Index(Index, Index, Index, MPI_Comm, Index*, Index*, Index*, Index*);

  explicit FftwMpi(bool is_single)
      : prefix(is_single ? "fftwf_" : "fftw_"),
        library({is_single ? "libfftw3f_mpi.so.3" : "libfftw3_mpi.so.3"}) {
    if (library.find("MPI_Init") != dlsym(RTLD_DEFAULT, "MPI_Init")) {
      fail(ErrorKind::unsupported, "{} is built for another MPI", library.path());
    }
  }

  template <class Function>
  Function* function(const char* name) const {
    return library.require<Function>((prefix + name).c_str());
  }

  std::string prefix;
  SharedLibrary library;
  void (*init)() = function<void()>("mpi_init");
  Sizer* local_size = function<Sizer>("mpi_local_size_3d_transposed");
  Planner<int, unsigned>* plan_complex = function<Planner<int, unsigned>>("mpi_plan_dft_3d");
  Planner<unsigned>* plan_r2c = function<Planner<unsigned>>("mpi_plan_dft_r2c_3d");
  Planner<unsigned>* plan_c2r = function<Planner<unsigned>>("mpi_plan_dft_c2r_3d");
  void (*execute)(void*) = function<void(void*)>("execute");
  void (*destroy)(void*) = function<void(void*)>("destroy_plan");
};

FftwMpi load_on_all_ranks(bool is_single) {
  std::optional<FftwMpi> api;
  std::string why = "another rank cannot load it";
  try {
    api.emplace(is_single);
  } catch (const Error& error) {
    why = error.what();
  }
  if (world::sum(api ? 0 : 1) > 0) fail(ErrorKind::unsupported, "no FFTW-MPI baseline: {}", why);
  return *api;
}

}  // namespace

FftRunner plan_fftw_mpi(Backend& backend, const Case& which) {
  const bool is_complex = which.fft_type.is_complex;
  const Index nx = which.size[0];
  const Index ny = which.size[1];
  const Index nz = which.size[2];
  const int real_bytes = which.fft_type.real_bytes;
  if (std::min(ny, nz) < 2) fail(ErrorKind::unsupported, "the FFTW-MPI baseline is for three axes");
  const FftwMpi api = load_on_all_ranks(real_bytes == sizeof(float));
  api.init();

  const Index modes = is_complex ? nx : nx / 2 + 1;
  Index z_count = 0;
  Index z_start = 0;
  Index y_count = 0;
  Index y_start = 0;
  const Index room =
      api.local_size(nz, ny, modes, MPI_COMM_WORLD, &z_count, &z_start, &y_count, &y_start);
  const auto allocate = [&] { return backend.allocate(room * 2 * real_bytes); };
  FftRunner runner{"FFTW-MPI",
                   {{{0, 0, z_start}, {nx, ny, z_start + z_count}},
                    geometry::dense_view({is_complex ? nx : 2 * modes, ny, nz}, {0, 1, 2}),
                    allocate()},
                   {{{0, y_start, 0}, {modes, y_start + y_count, nz}},
                    geometry::dense_view({modes, ny, nz}, {0, 2, 1}),
                    allocate()},
                   {},
                   {}};

  const auto executor = [&](bool is_forward) -> std::function<void()> {
    void* in = (is_forward ? runner.field : runner.spectrum).memory.data();
    void* out = (is_forward ? runner.spectrum : runner.field).memory.data();
    const unsigned flags = FftwMpi::measure_and_destroy_input |
                           (is_forward ? FftwMpi::transposed_out : FftwMpi::transposed_in);
    const std::shared_ptr<void> plan(
        is_complex
            ? api.plan_complex(nz, ny, nx, in, out, MPI_COMM_WORLD, is_forward ? -1 : 1, flags)
            : (is_forward ? api.plan_r2c : api.plan_c2r)(nz, ny, nx, in, out, MPI_COMM_WORLD,
                                                         flags),
        api.destroy);
    if (!plan) fail(ErrorKind::unsupported, "FFTW-MPI has no plan for this size");
    return [plan, execute = api.execute] { execute(plan.get()); };
  };
  runner.forward = executor(true);
  runner.backward = executor(false);
  return runner;
}

FftRunner plan_vendor_fft(Backend& backend, const Case& which) {
  using device::FftBatch;
  if (world::size() > 1) {
    fail(ErrorKind::unsupported, "for one process's cuFFT 3D, run this on one rank without MPS");
  }
  const FftType& type = which.fft_type;
  Extents modes = which.size;
  if (!type.is_complex) modes[0] = modes[0] / 2 + 1;
  const auto whole_array = [&](const Extents& extents, bool is_complex) {
    const Box box = geometry::whole(extents);
    return Cells{box, geometry::dense_view(extents, {0, 1, 2}),
                 backend.allocate(box.volume() * type.real_bytes * (is_complex ? 2 : 1))};
  };
  FftRunner runner{
      "cuFFT 3D", whole_array(which.size, type.is_complex), whole_array(modes, true), {}, {}};

  const auto executor = [&](FftBatch::Kind kind, const Cells& from, const Cells& to) {
    const std::shared_ptr<device::FftLaunch> launch =
        device::plan_fft({kind,
                          type.real_bytes,
                          3,
                          {which.size[0], which.size[1], which.size[2]},
                          1,
                          {1, from.box.hi[0], from.box.volume()},
                          {1, to.box.hi[0], to.box.volume()}});
    launch->use_work(backend.allocate(launch->work_bytes()).data());
    return [=, stream = backend.stream()] {
      launch->run(from.memory.data(), to.memory.data(), stream);
    };
  };
  runner.forward = executor(type.is_complex ? FftBatch::forward : FftBatch::from_real, runner.field,
                            runner.spectrum);
  runner.backward = executor(type.is_complex ? FftBatch::backward : FftBatch::to_real,
                             runner.spectrum, runner.field);
  return runner;
}

}  // namespace gridloom::cli
