#include <dlfcn.h>
#include <fftw3.h>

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

/// Loaded at run time and declared here, because a system's copy may be built for another MPI.
struct FftwMpi {
  static constexpr unsigned transposed_in = 1U << 29;
  static constexpr unsigned transposed_out = 1U << 30;

  template <class... Arguments>
  using Planner = fftw_plan(Index, Index, Index, void*, void*, MPI_Comm, Arguments...);
  using Sizer = Index(Index, Index, Index, MPI_Comm, Index*, Index*, Index*, Index*);

  SharedLibrary library{{"libfftw3_mpi.so.3"}};
  Sizer* local_size = library.require<Sizer>("fftw_mpi_local_size_3d_transposed");
  Planner<int, unsigned>* plan_complex =
      library.require<Planner<int, unsigned>>("fftw_mpi_plan_dft_3d");
  Planner<unsigned>* plan_r2c = library.require<Planner<unsigned>>("fftw_mpi_plan_dft_r2c_3d");
  Planner<unsigned>* plan_c2r = library.require<Planner<unsigned>>("fftw_mpi_plan_dft_c2r_3d");

  FftwMpi() {
    if (library.find("MPI_Init") != dlsym(RTLD_DEFAULT, "MPI_Init")) {
      fail(ErrorKind::unsupported, "{} is built for another MPI", library.path());
    }
  }
};

FftwMpi load_on_all_ranks() {
  std::optional<FftwMpi> api;
  std::string why = "another rank cannot load it";
  try {
    api.emplace();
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
  if (which.fft_type.real_bytes != sizeof(double) || std::min(ny, nz) < 2) {
    fail(ErrorKind::unsupported, "the FFTW-MPI baseline is for three axes in double precision");
  }
  const FftwMpi api = load_on_all_ranks();
  api.library.require<void()>("fftw_mpi_init")();

  const Index modes = is_complex ? nx : nx / 2 + 1;
  Index z_count = 0;
  Index z_start = 0;
  Index y_count = 0;
  Index y_start = 0;
  const Index room =
      api.local_size(nz, ny, modes, MPI_COMM_WORLD, &z_count, &z_start, &y_count, &y_start);
  const auto allocate = [&] { return backend.allocate(room * sizeof(fftw_complex)); };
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
    const unsigned flags = FFTW_MEASURE | FFTW_DESTROY_INPUT |
                           (is_forward ? FftwMpi::transposed_out : FftwMpi::transposed_in);
    const std::shared_ptr<fftw_plan_s> plan(
        is_complex ? api.plan_complex(nz, ny, nx, in, out, MPI_COMM_WORLD,
                                      is_forward ? FFTW_FORWARD : FFTW_BACKWARD, flags)
                   : (is_forward ? api.plan_r2c : api.plan_c2r)(nz, ny, nx, in, out, MPI_COMM_WORLD,
                                                                flags),
        fftw_destroy_plan);
    if (!plan) fail(ErrorKind::unsupported, "FFTW-MPI has no plan for this size");
    return [plan] { fftw_execute(plan.get()); };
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
