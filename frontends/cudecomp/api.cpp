// The C functions: they check their arguments, and turn errors into results.
#include <cudecomp.h>

#include <algorithm>
#include <limits>
#include <list>
#include <mutex>

#include "backends.hpp"
#include "buffers.hpp"
#include "configuration.hpp"
#include "descriptor.hpp"

namespace gridloom::cudecomp {
namespace {

// The opaque pointers are only ever looked up, so a stale or foreign one is refused.

template <class T>
auto position_of(std::list<T>& list, const void* opaque) {
  return std::ranges::find(list, opaque, [](const T& item) -> const void* { return &item; });
}

struct Handle {
  explicit Handle(MPI_Comm comm) : team(comm) {}

  auto find(cudecompGridDesc_t grid_desc) {
    const auto found = position_of(descriptors, required("grid_desc", grid_desc));
    if (found == descriptors.end()) refuse("grid_desc is another handle's, or has been destroyed");
    return found;
  }

  Team team;
  std::list<Descriptor> descriptors;
};

struct Handles {
  std::mutex mutex;
  std::list<Handle> live;
};

/// Never destroyed: many programs end without cleaning up, after MPI and the GPU runtime have.
Handles& handles() {
  static auto* const only = new Handles;
  return *only;
}

auto find(cudecompHandle_t handle) {
  const std::lock_guard lock(handles().mutex);
  const auto found = position_of(handles().live, required("handle", handle));
  if (found == handles().live.end()) refuse("handle is not from cudecompInit, or is finalised");
  return found;
}

Descriptor& find(cudecompHandle_t handle, cudecompGridDesc_t grid_desc) {
  return *find(handle)->find(grid_desc);
}

cudecompResult_t result_for(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
    case ErrorKind::mismatch:
    case ErrorKind::invalid_state:
      return CUDECOMP_RESULT_INVALID_USAGE;
    case ErrorKind::unsupported:
      return CUDECOMP_RESULT_NOT_SUPPORTED;
    case ErrorKind::out_of_memory:
      return CUDECOMP_RESULT_CUDA_ERROR;
    default:
      return CUDECOMP_RESULT_INTERNAL_ERROR;
  }
}

/// Prints the error. Many programs never check a result, so a timeout ends the job.
cudecompResult_t report(const char* function, ErrorKind kind, const char* message) {
  std::string place = function;
  const bool names_rank = std::string_view(message).find(" on rank ") != std::string_view::npos;
  if (!names_rank && is_mpi_running()) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    place += fmt::format(" on rank {}", rank);
  }
  fmt::print(stderr, "gridloom: {}: {}\n", place, message);
  if (kind == ErrorKind::timeout) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return result_for(kind);
}

template <class Body>
cudecompResult_t guarded(const char* function, const Body& body) noexcept {
  try {
    body();
    return CUDECOMP_RESULT_SUCCESS;
  } catch (const Error& error) {
    return report(function, error.kind(), error.what());
  } catch (const std::exception& error) {
    return report(function, ErrorKind::system, error.what());
  }
}

void init(cudecompHandle_t* handle, MPI_Comm comm) {
  required("handle", handle);
  std::list<Handle> made;
  *handle = reinterpret_cast<cudecompHandle_t>(&made.emplace_back(comm));
  const std::lock_guard lock(handles().mutex);
  handles().live.splice(handles().live.end(), made);
}

const char* text_of(Backends backends, int value) {
  const Backend* backend = cudecomp::find(backends, value);
  return backend != nullptr ? backend->text : "ERROR";
}

cudecompResult_t transpose(const char* function, Direction direction, cudecompHandle_t handle,
                           cudecompGridDesc_t grid_desc, void* input, void* output, void* work,
                           cudecompDataType_t dtype, const int32_t* input_halo_extents,
                           const int32_t* output_halo_extents, const int32_t* input_padding,
                           const int32_t* output_padding, cudaStream_t stream) {
  return guarded(function, [&] {
    Descriptor& descriptor = find(handle, grid_desc);
    const TransposeCall call{
        direction,
        required("input", input),
        required("output", output),
        required("work", work),
        {widths("input_halo_extents", input_halo_extents), widths("input_padding", input_padding)},
        {widths("output_halo_extents", output_halo_extents),
         widths("output_padding", output_padding)},
        stream};
    descriptor.run(element_bytes(dtype), call);
  });
}

cudecompResult_t update_halos(const char* function, int axis, cudecompHandle_t handle,
                              cudecompGridDesc_t grid_desc, void* input, void* work,
                              cudecompDataType_t dtype, const int32_t* halo_extents,
                              const bool* halo_periods, int32_t dim, const int32_t* padding,
                              cudaStream_t stream) {
  return guarded(function, [&] {
    Descriptor& descriptor = find(handle, grid_desc);
    const std::int64_t bytes = element_bytes(dtype);
    const Triple halo = widths("halo_extents", required("halo_extents", halo_extents));
    if (halo == Triple{}) return;
    const HaloCall call{axis,
                        checked_axis("dim", dim),
                        halo_periods != nullptr && halo_periods[dim],
                        required("input", input),
                        required("work", work),
                        {halo, widths("padding", padding)},
                        stream};
    if (halo[dim] > 0) descriptor.run(bytes, call);
  });
}

}  // namespace
}  // namespace gridloom::cudecomp

using namespace gridloom::cudecomp;

cudecompResult_t cudecompInit(cudecompHandle_t* handle, MPI_Comm mpi_comm) {
  return guarded(__func__, [&] { init(handle, mpi_comm); });
}

cudecompResult_t cudecompInit_F(cudecompHandle_t* handle, MPI_Fint mpi_comm) {
  return guarded(__func__,
                 [&] { init(handle, is_mpi_running() ? MPI_Comm_f2c(mpi_comm) : MPI_COMM_NULL); });
}

cudecompResult_t cudecompFinalize(cudecompHandle_t handle) {
  return guarded(__func__, [&] {
    const auto found = find(handle);
    std::list<Handle> ending;
    {
      const std::lock_guard lock(handles().mutex);
      ending.splice(ending.end(), handles().live, found);
    }
    ending.front().descriptors.clear();
    ending.front().team.close();
  });
}

cudecompResult_t cudecompGridDescConfigSetDefaults(Config* config) {
  return guarded(__func__, [&] { *required("config", config) = default_config(); });
}

cudecompResult_t cudecompGridDescAutotuneOptionsSetDefaults(AutotuneOptions* options) {
  return guarded(__func__, [&] { *required("options", options) = default_options(); });
}

cudecompResult_t cudecompGridDescCreate(cudecompHandle_t handle, cudecompGridDesc_t* grid_desc,
                                        Config* config, const AutotuneOptions* options) {
  return guarded(__func__, [&] {
    Handle& owner = *find(handle);
    owner.team.all_or_none([&] { required("grid_desc", grid_desc); });
    const Config settled = settle(owner.team, config, options);
    Descriptor& made = owner.descriptors.emplace_back(owner.team, settled);
    *grid_desc = reinterpret_cast<cudecompGridDesc_t>(&made);
    *config = settled;
  });
}

cudecompResult_t cudecompGridDescDestroy(cudecompHandle_t handle, cudecompGridDesc_t grid_desc) {
  return guarded(__func__, [&] {
    Handle& owner = *find(handle);
    owner.descriptors.erase(owner.find(grid_desc));
  });
}

cudecompResult_t cudecompGetGridDescConfig(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                           Config* config) {
  return guarded(__func__,
                 [&] { *required("config", config) = find(handle, grid_desc).grid().config(); });
}

cudecompResult_t cudecompGetPencilInfo(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                       cudecompPencilInfo_t* pencil_info, int32_t axis,
                                       const int32_t halo_extents[], const int32_t padding[]) {
  return guarded(__func__, [&] {
    const Margins margins{widths("halo_extents", halo_extents), widths("padding", padding)};
    *required("pencil_info", pencil_info) =
        find(handle, grid_desc).grid().info(checked_axis("axis", axis), margins);
  });
}

cudecompResult_t cudecompGetShiftedRank(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                        int32_t axis, int32_t dim, int32_t displacement,
                                        bool periodic, int32_t* shifted_rank) {
  return guarded(__func__, [&] {
    const Grid& grid = find(handle, grid_desc).grid();
    *required("shifted_rank", shifted_rank) = grid.shifted_rank(
        checked_axis("axis", axis), checked_axis("dim", dim), displacement, periodic);
  });
}

cudecompResult_t cudecompGetTransposeWorkspaceSize(cudecompHandle_t handle,
                                                   cudecompGridDesc_t grid_desc,
                                                   int64_t* workspace_size) {
  return guarded(__func__, [&] {
    const Grid& grid = find(handle, grid_desc).grid();
    *required("workspace_size", workspace_size) = grid.transpose_workspace();
  });
}

cudecompResult_t cudecompGetHaloWorkspaceSize(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                              int32_t axis, const int32_t halo_extents[],
                                              int64_t* workspace_size) {
  return guarded(__func__, [&] {
    const Grid& grid = find(handle, grid_desc).grid();
    *required("workspace_size", workspace_size) = grid.halo_workspace(
        checked_axis("axis", axis), widths("halo_extents", required("halo_extents", halo_extents)));
  });
}

cudecompResult_t cudecompGetDataTypeSize(cudecompDataType_t dtype, int64_t* dtype_size) {
  return guarded(__func__, [&] { *required("dtype_size", dtype_size) = element_bytes(dtype); });
}

cudecompResult_t cudecompMalloc(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                void** buffer, size_t buffer_size_bytes) {
  return guarded(__func__, [&] {
    const Descriptor& descriptor = find(handle, grid_desc);
    find(handle)->team.all_or_none([&] {
      required("buffer", buffer);
      if (buffer_size_bytes == 0) refuse("buffer_size_bytes is 0");
    });
    *buffer = allocate_buffer(descriptor.context(), static_cast<std::int64_t>(buffer_size_bytes));
  });
}

cudecompResult_t cudecompFree(cudecompHandle_t handle, cudecompGridDesc_t grid_desc, void* buffer) {
  return guarded(__func__, [&] {
    find(handle, grid_desc);
    if (buffer != nullptr) free_buffer(buffer);
  });
}

const char* cudecompTransposeCommBackendToString(cudecompTransposeCommBackend_t comm_backend) {
  return text_of(transpose_backends, comm_backend);
}

const char* cudecompHaloCommBackendToString(cudecompHaloCommBackend_t comm_backend) {
  return text_of(halo_backends, comm_backend);
}

#define GRIDLOOM_TRANSPOSE(name, direction)                                                      \
  cudecompResult_t name(cudecompHandle_t handle, cudecompGridDesc_t grid_desc, void* input,      \
                        void* output, void* work, cudecompDataType_t dtype,                      \
                        const int32_t input_halo_extents[], const int32_t output_halo_extents[], \
                        const int32_t input_padding[], const int32_t output_padding[],           \
                        cudaStream_t stream) {                                                   \
    return transpose(__func__, direction, handle, grid_desc, input, output, work, dtype,         \
                     input_halo_extents, output_halo_extents, input_padding, output_padding,     \
                     stream);                                                                    \
  }

GRIDLOOM_TRANSPOSE(cudecompTransposeXToY, x_to_y)
GRIDLOOM_TRANSPOSE(cudecompTransposeYToZ, y_to_z)
GRIDLOOM_TRANSPOSE(cudecompTransposeZToY, z_to_y)
GRIDLOOM_TRANSPOSE(cudecompTransposeYToX, y_to_x)

#define GRIDLOOM_UPDATE_HALOS(name, axis)                                                    \
  cudecompResult_t name(cudecompHandle_t handle, cudecompGridDesc_t grid_desc, void* input,  \
                        void* work, cudecompDataType_t dtype, const int32_t halo_extents[],  \
                        const bool halo_periods[], int32_t dim, const int32_t padding[],     \
                        cudaStream_t stream) {                                               \
    return update_halos(__func__, axis, handle, grid_desc, input, work, dtype, halo_extents, \
                        halo_periods, dim, padding, stream);                                 \
  }

GRIDLOOM_UPDATE_HALOS(cudecompUpdateHalosX, 0)
GRIDLOOM_UPDATE_HALOS(cudecompUpdateHalosY, 1)
GRIDLOOM_UPDATE_HALOS(cudecompUpdateHalosZ, 2)
